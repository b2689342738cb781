"""Clients that never wait for their replies, so that runs have to start in mid-stream."""

import socket
import threading

import pytest

from support.resp import encode


def stream(server, batch, times):
    with socket.create_connection(("127.0.0.1", server.port)) as client:

        def read_replies():
            while client.recv(1 << 20):
                pass

        reader = threading.Thread(target=read_replies)
        reader.start()
        for _ in range(times):
            client.sendall(batch)
        client.shutdown(socket.SHUT_WR)
        reader.join()


def test_requests_inside_a_value_while_earlier_replies_go_out(server, watch):
    server.call("SET", "big", "x" * 100_000)
    agent = watch(server, sampling=("--sample-every", 4))
    journal = b"journal\n" + encode("GET", "SECRET-IN-VALUE") * 3000 + b"end of journal"
    stream(server, (encode("GET", "big") + encode("SET", "j", journal)) * 10, 200)
    assert agent.report().counts.keys() == {"big", "j"}


def test_large_values_are_not_taken_for_blindness(server, watch):
    agent = watch(server, sampling=("--sample-every", 4))
    client = server.connect()
    batch = encode("SET", "j", b"x" * 21_000) * 20
    for _ in range(1500):
        client.exchange(batch, 20)
    report = agent.report()
    assert report.counts == pytest.approx({"j": 30_000}, rel=0.5)
    assert report.coverage["unparsed_bytes"] < 0.01 * report.coverage["parsed_bytes"]


@pytest.mark.parametrize("sampling", [(), ("--sample-every", 8)], ids=["default", "fixed"])
def test_a_stream_whose_reads_never_line_up(server, watch, sampling):
    agent = watch(server, sampling=sampling)
    stream(server, encode("SET", "j", b"x" * 20_000) * 50, 1000)
    report = agent.report()
    assert report.counts == pytest.approx({"j": 50_000}, rel=0.15)
    assert report.coverage["unseen_ratio"] < 0.05


@pytest.mark.parametrize("sampling", [(), ("--sample-every", 8)], ids=["default", "fixed"])
def test_an_inline_flood(server, watch, sampling):
    agent = watch(server, sampling=sampling)
    # Cut in the wrong place, this line reads "get some-value".
    server.run_tool("redis-cli", "--pipe", stdin=b"SET budget some-value\r\n" * 800_000)
    report = agent.report()
    assert report.counts.keys() == {"budget"}
    assert report.coverage["unseen_ratio"] < 0.1
    if sampling:  # the budget allows too few reads of so short a flood for a close count
        assert report.counts["budget"] == pytest.approx(800_000, rel=0.4)


def test_lines_inside_a_value_are_not_commands(server, watch):
    agent = watch(server, sampling=("--sample-every", 4))
    script = b"GET SECRET-IN-VALUE\r\n" * 1000 + b"GET LAST-IN-VALUE"
    stream(server, encode("SET", "j", script) * 10, 200)
    assert agent.report().counts.keys() == {"j"}
