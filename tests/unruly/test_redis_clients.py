"""Clients that abuse the protocol harm neither Redis, their neighbours nor the agent."""

import random
import socket
from contextlib import suppress

import pytest

from support.host import wait_until
from support.resp import encode
from support.vitals import MOST_MEBIBYTES, mebibytes

MIB = 1 << 20
LONGEST_BULK = 512 * MIB
MILLION = 1_000_000
NEST = "local t = {1} for _ = 2, tonumber(ARGV[1]) do t = {t} end return t"


def converse(server, pieces):
    """Every byte that a new connection gets for `pieces`, each of which has a read of its own."""
    answer = b""
    with server.connect(server.unix_socket) as client:
        with suppress(ConnectionError):  # the server hangs up on a protocol error
            for piece in pieces:
                client.send(piece)
                server.settle()
            client.socket.shutdown(socket.SHUT_WR)
        with suppress(ConnectionError):
            while received := client.socket.recv(MIB):
                answer += received
    return answer


def is_unsampled(report):
    return report.coverage["sample_ratio"] == 1


class Scene:
    """A watched server with a well-behaved client, and an unwatched twin to compare it with."""

    def __init__(self, server, twin, agent, exact):
        self.server, self.twin, self.agent, self.exact = server, twin, agent, exact
        self._neighbour = server.connect()
        self._calls = 0
        self.behave()

    def behave(self):
        assert self._neighbour.call("INCR", "neighbour") == self._calls + 1
        self._calls += 1

    def misbehave(self, *pieces):
        answer = converse(self.server, pieces)
        assert answer == converse(self.twin, pieces)
        self.behave()
        return answer

    def report(self, memory=MOST_MEBIBYTES):
        def counted_again():
            self.behave()
            return self.agent.live_report().counts.get("neighbour", 0) > before

        before = self._calls
        if not self.exact:  # the abuse may have set off sampling, which misses a rare call
            wait_until(counted_again, "the neighbour to be counted")
        assert mebibytes(self.agent.pid, "VmHWM") < memory
        report = self.agent.report()
        if self.exact and report.coverage["lost_samples"] == 0:
            assert report.counts["neighbour"] == self._calls
        assert report.counts["neighbour"] > 0
        assert is_unsampled(report) or not self.exact
        return report


@pytest.fixture(params=["default", "exact"])
def scene(request, hook, start_server, watch):
    exact = request.param == "exact"
    server = start_server()
    agent = watch(server, sampling=["--exact"] * exact, listen=not exact)
    return Scene(server, start_server(), agent, exact)


def test_garbage(scene):
    chance = random.Random(1)
    for opening in [b"", b"*", b"*3\r\n", b"*2\r\n$3\r\nGET\r\n$", b"*1\r\n$-", b'GET "'] * 5:
        scene.misbehave(opening + chance.randbytes(4000))
    assert scene.report().coverage["unparsed_bytes"] > 0


def test_lengths_that_are_declared_and_never_sent(scene):
    head = b"*3\r\n$3\r\nSET\r\n"
    waiting = [
        head + b"$1\r\nk\r\n$%d\r\nvalue" % LONGEST_BULK,
        head + b"$%d\r\nkey" % LONGEST_BULK,
        b"*1\r\n$%d\r\nname" % LONGEST_BULK,
        b"*2147483647\r\n$4\r\nMGET\r\n",
    ]
    for request in waiting:
        scene.server.connect().send(request)  # stays open to the end
        assert scene.misbehave(request) == b""
    for length in [LONGEST_BULK + 1, 2**32 + 1, 2**64 + 1, -2]:
        assert b"invalid bulk length" in scene.misbehave(head + b"$%d\r\nk\r\n" % length)
    report = scene.report()
    assert report.counts.keys() <= {"neighbour", "k"}
    if is_unsampled(report):
        assert report.coverage["unparsed_bytes"] > 0


def test_longest_value_really_sent(hook, server, watch):
    agent = watch(server)
    client, neighbour = server.connect(), server.connect()
    # SISMEMBER does not keep its argument. Were the filler parsed, it would name a key.
    head = b"*3\r\n$9\r\nSISMEMBER\r\n$3\r\nbig\r\n$%d\r\n" % LONGEST_BULK
    filler = (encode("GET", "inside") * MIB)[: 16 * MIB]
    client.send(head)
    for _ in range(32):
        client.send(filler)
        assert neighbour.call("GET", "neighbour") is None
    assert client.exchange(b"\r\n" + encode("GET", "after"), 2) == [0, None]
    assert mebibytes(agent.pid, "VmHWM") < MOST_MEBIBYTES
    report = agent.report()
    assert report.counts == {"big": 1, "neighbour": 32, "after": 1}
    assert report.keys["big"]["bytes_in"] == len(head) + LONGEST_BULK + 2
    report.assert_complete()


def test_a_million_arguments(scene):
    members = b"*%d\r\n$4\r\nSREM\r\n$3\r\nset\r\n" % (MILLION + 2) + b"$1\r\nm\r\n" * MILLION
    assert scene.misbehave(members + encode("GET", "after")) == b":0\r\n$-1\r\n"
    keys = b"*%d\r\n$6\r\nEXISTS\r\n" % (MILLION + 1) + b"$1\r\nk\r\n" * MILLION
    assert scene.misbehave(keys) == b":0\r\n"
    # An exact run holds half a million keys until their command ends, which takes 15 MiB.
    report = scene.report(memory=MOST_MEBIBYTES + 16 * scene.exact)
    assert report.counts.keys() <= {"neighbour", "set", "after", "k"}
    if scene.exact and report.coverage["lost_samples"] == 0:
        counted = report.counts.get("k") == MILLION and report.counts.get("set") == 1
        assert counted or report.coverage["unparsed_bytes"] > 0


def test_deeply_nested_replies(scene):
    sizes = {}
    for depth in [100, 1000, 100_000]:
        script = encode("EVAL", NEST, 1, f"nest:{depth}", depth)
        answer = scene.misbehave(script + encode("GET", f"after:{depth}"))
        assert answer.startswith(b"*1\r\n" * min(depth, 1000)) and answer.endswith(b"$-1\r\n")
        sizes |= {f"nest:{depth}": len(answer) - 5, f"after:{depth}": 5}
    assert b"stack limit" in answer, "Redis allows deeper replies than this test makes"
    report = scene.report()
    if is_unsampled(report):
        assert {name: report.keys[name]["bytes_out"] for name in sizes} == sizes
    assert report.coverage["unpaired_replies"] == 0


def test_one_byte_at_a_time(scene):
    sound = encode("SET", "slow", "v" * 20) + b"GET slow\r\n"
    answer = scene.misbehave(*(bytes([byte]) for byte in sound + b"*2\r\n$x\r\n"))
    assert answer.startswith(b"+OK\r\n$20\r\n") and b"Protocol error" in answer
    report = scene.report()
    if is_unsampled(report):
        assert report.counts["slow"] == 2
        assert report.coverage["unparsed_bytes"] > 0
    assert report.counts.keys() <= {"neighbour", "slow"}
