"""The core of capture on every server, since each reads its sockets in its own way."""

import pytest

from support.host import paused
from support.resp import encode

pytestmark = pytest.mark.usefixtures("flavour", "hook")


def test_mixed_traffic(server, watch):
    old = server.connect()
    old.call("PING")
    agent = watch(server)
    old.pipeline([["GET", "old"]] * 10)
    stream = encode("SET", "big", b"v" * 3_000_000) + encode("GET", "big")
    stream += b'GET "a b"\r\n' + encode("MSET", "a", 1, "b", 2) + encode("GET", "k") * 1000
    for address in [None, server.unix_socket]:
        client = server.connect(address)
        client.exchange(stream[:-10], 1003)
        client.exchange(stream[-10:], 1)
    report = agent.report()
    assert report.counts == {"old": 10, "big": 4, "a b": 2, "a": 2, "b": 2, "k": 2000}
    assert (report.keys["big"]["reads"], report.keys["big"]["writes"]) == (2, 2)
    report.assert_complete()


def test_io_threads(start_server, flavour, watch):
    options = ["--io-threads", 4, "--io-threads-do-reads", "yes"]
    if flavour.startswith("valkey"):
        options += ["--io-threads-always-active", "yes"]
    server = start_server(*options)
    agent = watch(server)
    clients = [server.connect() for _ in range(32)]
    stream = encode("SET", "written", b"v" * 300) + encode("GET", "read") * 3
    rounds = 0
    # A server turns to its threads only while many clients are waiting at once.
    while rounds < 10 or int(server.info("stats")["io_threaded_reads_processed"]) < 100:
        rounds += 1
        assert rounds < 2000, "the server does not read on its I/O threads"
        with paused(server.process):
            for client in clients:
                client.send(stream[:-7])
        for client in clients:
            client.send(stream[-7:])
        for client in clients:
            assert [client.reply() for _ in range(4)] == [b"OK", None, None, None]
    report = agent.report()
    assert report.counts == {"written": rounds * 32, "read": rounds * 96}
    report.assert_complete()
