"""Clients that never wait for their replies, so that runs have to start in mid-stream."""

import socket
import threading

import pytest

from support.resp import encode

SAMPLED = ("--sample-every", 32)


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


def test_a_stream_whose_reads_never_line_up_is_counted_or_reported(server, watch):
    agent = watch(server, sampling=("--sample-every", 4))
    stream(server, encode("SET", "j", b"x" * 21_000) * 50, 600)
    report = agent.report()
    assert report.counts.get("j", 0) > 15_000 or "unparsed" in report.server["warnings"][0]


def test_an_inline_flood_is_reported_as_unparsed(server, watch):
    agent = watch(server, sampling=SAMPLED)
    stream(server, b"SET flood some-value\r\n" * 10_000, 100)
    (warning,) = agent.report().server["warnings"]
    assert "unparsed" in warning and "--exact" in warning
