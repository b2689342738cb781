"""Each key is charged its own replies, however the server writes them."""

import socket
import struct
import time

import pytest

from support.host import wait_until
from support.replies import (
    NULL,
    OK,
    QUEUED,
    assert_paired,
    bulk,
    column,
    speaking,
    store,
    wait_until_blocked,
)
from support.resp import encode


def test_after_a_long_nested_reply(server, watch, hook):
    store(server, two=10, three=20)
    agent = watch(server)
    for protocol, key in [(2, "two"), (3, "three")]:
        docs, _ = speaking(server, protocol).pipeline([["COMMAND", "DOCS"], ["GET", key]])
        assert len(docs) > 200
    report = agent.report()
    assert column(report, "bytes_out") == {"two": bulk(10), "three": bulk(20)}
    assert_paired(report)


def test_largest_reply(server, watch):
    agent = watch(server)
    client = server.connect()
    lengths = [10, 70_000, 500]
    for length in lengths:
        client.pipeline([["SET", "k", b"v" * length], ["GET", "k"]])
    row = agent.report().keys["k"]
    assert row["largest_reply_bytes"] == bulk(70_000)
    assert row["bytes_out"] == sum(OK + bulk(length) for length in lengths)


def test_mget_element_by_element(server, watch, hook):
    store(server, large=50_000, small=3)
    agent = watch(server)
    for protocol in (2, 3):
        speaking(server, protocol).call("MGET", "large", "absent", "small", "small")
    report = agent.report()
    # The array's header, of four bytes, is shared out.
    assert column(report, "bytes_out") == {
        "large": 2 * (bulk(50_000) + 1),
        "absent": NULL[2] + NULL[3] + 2,
        "small": 4 * (bulk(3) + 1),
    }
    assert column(report, "misses") == {"large": 0, "absent": 2, "small": 0}
    assert_paired(report)


def test_transaction(server, watch, hook):
    store(server, big=100_000)
    agent = watch(server)
    client = server.connect()
    commands = [["MULTI"], ["GET", "big"], ["INCR", "b"], ["GET", "absent"], ["EXEC"]]
    client.pipeline(commands)
    for words in commands:
        client.call(*words)
    client.pipeline([["MULTI"], ["GET", "discarded"], ["DISCARD"]])
    report = agent.report()
    assert report.counts == {"big": 2, "b": 2, "absent": 2, "discarded": 1}
    assert column(report, "bytes_out") == {
        "big": 2 * (QUEUED + bulk(100_000)),
        "b": 2 * (QUEUED + len(b":1\r\n")),
        "absent": 2 * (QUEUED + NULL[2]),
        "discarded": QUEUED,
    }
    assert column(report, "misses") == {"big": 0, "b": 0, "absent": 2, "discarded": 0}
    assert_paired(report)


def test_short_writes_to_a_slow_reader(flavour, server, watch, hook):
    store(server, huge=4_000_000, small=5)
    agent = watch(server)
    client = server.connect(server.unix_socket)
    client.send((encode("GET", "huge") + encode("GET", "small") + encode("GET", "absent")) * 2)
    wait_until(lambda: b"events=rw" in server.call("CLIENT", "LIST"), "a full socket")
    time.sleep(0.2)  # so that the requests are counted before their replies end
    assert [len(client.reply() or b"") for _ in range(6)] == [4_000_000, 5, 0] * 2
    report = agent.report()
    assert report.counts == {"huge": 2, "small": 2, "absent": 2}
    sizes = {"huge": 2 * bulk(4_000_000), "small": 2 * bulk(5), "absent": 2 * NULL[2]}
    assert column(report, "bytes_out") == sizes
    assert report.keys["absent"]["misses"] == 2
    assert_paired(report)


# With eight threads, newer servers send every value by reference.
@pytest.mark.parametrize("threads", [1, 8])
def test_totals_equal_the_servers_own(flavour, start_server, watch, hook, threads):
    server = start_server("--io-threads", threads)
    lengths = {"empty": 0, "small": 7, "medium": 3000, "large": 70_000}
    store(server, **lengths)
    clients = [speaking(server, protocol) for protocol in (2, 3) * 10]
    names = [*lengths, "absent"]
    batch = b"".join(encode("GET", name) for name in names) + encode("MGET", *names)
    agent = watch(server)
    # Not sooner: an I/O thread counts the last HELLO's reply only after it has sent it.
    server.call("CONFIG", "RESETSTAT")
    rounds = 3
    for _ in range(rounds):
        for client in clients:
            client.send(batch)
        for client in clients:
            assert [client.reply() for _ in range(len(names) + 1)][-1][-1] is None
    report = agent.report()
    stats = server.info("stats")

    batches = rounds * len(clients)
    assert report.counts == dict.fromkeys(names, 2 * batches)
    assert sum(column(report, "misses").values()) == int(stats["keyspace_misses"]) == 2 * batches
    assert sum(column(report, "lookups").values()) == int(stats["keyspace_hits"]) + 2 * batches
    for name, length in lengths.items():
        # The first four keys each take a byte of the array's header.
        assert report.keys[name]["bytes_out"] == 2 * batches * bulk(length) + batches
    # The server has also counted what the test sent around the load.
    sent = encode("PING") + encode("INFO", "stats")
    assert sum(column(report, "bytes_in").values()) == batches * len(batch)
    assert batches * len(batch) == int(stats["total_net_input_bytes"]) - len(sent)
    written = int(stats["total_net_output_bytes"])
    assert report.server["bytes_out"] == written
    assert sum(column(report, "bytes_out").values()) == written - OK - len(b"+PONG\r\n")
    assert_paired(report)


@pytest.mark.parametrize("linger", [0, 1], ids=["close", "reset"])
def test_a_client_that_leaves_while_blocked_had_no_reply(server, watch, linger):
    agent = watch(server)
    client = server.connect()
    client.send(encode("BLPOP", "queue", 0))
    wait_until_blocked(server)
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", linger, 0))
    client.close()
    wait_until(lambda: b"blocked_clients:0" in server.call("INFO", "clients"), "it to be gone")
    report = agent.report()
    assert (report.counts, report.keys["queue"]["bytes_out"]) == ({"queue": 1}, 0)
    assert report.coverage["unpaired_replies"] == 0


def test_reply_time_leaves_out_blocking(start_server, watch):
    server = start_server("--enable-debug-command", "yes")
    agent = watch(server)
    client = server.connect()
    started = time.monotonic()
    client.pipeline([["DEBUG", "SLEEP", 0.05], ["GET", "delayed"]])
    server.settle()
    elapsed = time.monotonic() - started
    client.send(encode("GET", "ahead") + encode("BLPOP", "queue", 0) + encode("GET", "behind"))
    wait_until_blocked(server)
    server.call("EVAL", "return redis.call('RPUSH', 'queue', 'job')", 0)
    assert [client.reply() for _ in range(3)] == [None, [b"queue", b"job"], None]
    report = agent.report()
    seconds = column(report, "reply_seconds")
    assert 0.05 <= seconds["delayed"] <= elapsed
    assert seconds["ahead"] > 0
    assert seconds["queue"] is None
    assert seconds["behind"] is None, "it waited for the list, not for the server"
    assert report.keys["queue"]["bytes_out"] == len(encode("queue", "job"))
