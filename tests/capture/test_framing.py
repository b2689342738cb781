"""A read is not a command: pipelines, splits, inline text and requests without keys."""

import pytest

from support.resp import Error, encode

pytestmark = pytest.mark.usefixtures("hook")


def test_pipeline_whose_last_command_comes_later(server, watch):
    agent = watch(server)
    client = server.connect()
    stream = encode("GET", "k") * 1000
    client.exchange(stream[:-10], 999)
    client.exchange(stream[-10:], 1)
    report = agent.report()
    assert report.counts == {"k": 1000}
    assert report.keys["k"]["bytes_in"] == len(stream)
    report.assert_complete()


def test_split_at_every_byte(server, watch):
    agent = watch(server)
    client = server.connect()
    write, read = encode("SET", "k", b"v" * 2048), encode("GET", "j")
    stream = write + read
    splits = range(1, len(stream))
    for split in splits:
        client.send(stream[:split])
        server.settle()
        assert client.exchange(stream[split:], 2) == [b"OK", None]
    report = agent.report()
    assert report.counts == {"k": len(splits), "j": len(splits)}
    assert report.keys["k"]["bytes_in"] == len(splits) * len(write)
    assert report.keys["j"]["bytes_in"] == len(splits) * len(read)
    report.assert_complete()


def test_one_byte_a_read(server, watch):
    agent = watch(server)
    client = server.connect()
    for byte in encode("MSET", "first", "value", "second", "value") + b'GET "th\\x69rd"\r\n':
        client.send(bytes([byte]))
        server.settle()
    assert [client.reply(), client.reply()] == [b"OK", None]
    assert agent.report().counts == {"first": 1, "second": 1, "third": 1}


def test_fields_and_values_are_not_keys(server, watch):
    agent = watch(server)
    server.connect().pipeline(
        [
            ["MSET", "a", "the-value", "b", "the-value"],
            ["HSET", "h", "the-field", "the-value"],
            ["XREAD", "COUNT", 2, "STREAMS", "s1", "s2", 0, 0],
        ]
    )
    report = agent.report()
    assert report.counts == {"a": 1, "b": 1, "h": 1, "s1": 1, "s2": 1}
    assert "the-value" not in agent.output + agent.log
    assert "the-field" not in agent.output + agent.log


def test_script_shows_only_its_declared_keys(server, watch):
    agent = watch(server)
    sha = server.call("SCRIPT", "LOAD", "return 1").decode()
    assert server.connect().call("EVALSHA", sha, 1, "undefined", "the-token") == 1
    assert agent.report().counts == {"undefined": 1}
    assert sha not in agent.output + agent.log
    assert "the-token" not in agent.output + agent.log


def test_inline_commands(server, watch):
    agent = watch(server)
    assert server.connect().exchange(b'PING\r\nGET "a b"\r\nget k\n', 3) == [b"PONG", None, None]
    report = agent.report()
    assert report.counts == {"a b": 1, "k": 1}
    report.assert_complete()


def test_inline_quoting_reads_as_the_server_reads_it(server, watch):
    agent = watch(server)
    lines = [rb'SET "\x41\t\"" 1', rb"SET 'it\'s \n' 1", b"  SET \t spaced   1 ", b'"SET" "" 1']
    stream = b"".join(line + b"\r\n\r\n" + encode("SET", "array", 1) for line in lines)
    assert server.connect().exchange(stream, 8) == [b"OK"] * 8
    assert set(server.call("KEYS", "*")) == {b'A\t"', rb"it's \n", b"spaced", b"", b"array"}
    assert agent.report().counts == {r'A\x09"': 1, r"it's \\n": 1, "spaced": 1, "": 1, "array": 4}


def test_requests_without_a_key(server, watch):
    agent = watch(server)
    stream = b"*0\r\n*-1\r\n" + encode("GET") + encode("SCAN", 0) + encode("NOSUCH", "argument")
    replies = server.connect().exchange(stream + encode("TYPE", "after"), 4)
    assert [isinstance(reply, Error) for reply in replies] == [True, False, True, False]
    report = agent.report()
    assert report.counts == {"after": 1}
    assert [report.commands[name] for name in ["get", "scan", "other"]] == [1, 1, 1]
    assert "nosuch" not in agent.output.lower()


def test_malformed_request_is_counted_as_unparsed(server, watch):
    agent = watch(server)
    (reply,) = server.connect().exchange(b"*2\r\n$3\r\nGET\r\n$x\r\nbroken\r\n", 1)
    assert "Protocol error" in reply.text
    server.connect().call("GET", "sound")
    report = agent.report()
    assert report.counts == {"sound": 1}
    assert report.coverage["unparsed_bytes"] > 0
