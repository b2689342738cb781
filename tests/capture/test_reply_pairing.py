"""Replies stay with their own keys when they are not one for each request, or are sampled."""

import re
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Semaphore

import pytest

from support.host import PATIENCE, wait_until
from support.replies import NULL, assert_paired, bulk, column, speaking, store
from support.resp import encode

LENGTHS = {"before": 10, "between": 200, "after": 3000}
SIZES = {name: bulk(length) for name, length in LENGTHS.items()}


def test_resp3_subscription(flavour, server, watch):
    store(server, **LENGTHS)
    agent = watch(server)
    client = speaking(server, 3)
    client.exchange(encode("GET", "before") + encode("SUBSCRIBE", "a", "b", "c"), 4)
    server.call("PUBLISH", "a", "m" * 500)
    client.exchange(encode("GET", "between") + encode("UNSUBSCRIBE") + encode("GET", "after"), 6)
    report = agent.report()
    assert column(report, "bytes_out") == SIZES
    assert_paired(report)


def test_resp2_subscription(server, watch, hook):
    store(server, **LENGTHS)
    agent = watch(server)
    client = server.connect()
    client.call("GET", "before")
    client.exchange(encode("SUBSCRIBE", "a", "b"), 2)
    server.call("PUBLISH", "a", "m" * 5000)
    client.exchange(encode("UNSUBSCRIBE") + encode("GET", "between"), 4)
    client.call("GET", "after")
    report = agent.report()
    assert report.counts == dict.fromkeys(LENGTHS, 1)
    sizes = column(report, "largest_reply_bytes")
    # RESP2 does not mark messages, so a reply among them may go unpaired.
    unpaired = sizes["between"] == 0
    assert sizes == SIZES | ({"between": 0} if unpaired else {})
    assert report.coverage["unpaired_replies"] >= unpaired


def test_tracking_pushes(flavour, server, watch):
    store(server, **LENGTHS)
    agent = watch(server)
    client = speaking(server, 3)
    client.pipeline([["CLIENT", "TRACKING", "ON"], ["GET", "before"]])
    server.call("EVAL", "return redis.call('DEL', 'before')", 0)
    assert client.exchange(encode("GET", "between"), 2)[0] == [b"invalidate", [b"before"]]
    own_write = encode("EVAL", "return redis.call('DEL', 'between')", 0)
    client.exchange(own_write + encode("GET", "after"), 3)
    report = agent.report()
    assert column(report, "bytes_out") == SIZES
    assert_paired(report)


def test_reply_skip(server, watch, hook):
    store(server, **LENGTHS)
    agent = watch(server)
    commands = [["GET", "before"], ["CLIENT", "REPLY", "SKIP"], ["GET", "between"]]
    commands += [["GET", "after"]]
    server.connect().exchange(b"".join(encode(*words) for words in commands), 2)
    report = agent.report()
    assert report.counts == dict.fromkeys(LENGTHS, 1)
    assert column(report, "bytes_out") == SIZES | {"between": 0}
    assert column(report, "misses") == dict.fromkeys(LENGTHS, 0)
    assert_paired(report)


def test_a_million_unanswered_requests(server, watch):
    def peak_kilobytes():
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{agent.pid}/status").read_text())[1])

    def write(batches):
        for _ in range(batches):
            client.send(encode("SET", "k", "v") * 100_000)
            # A new name marks the end of the batch, so that the ring never has to hold two.
            marker = f"batch:{next(numbers)}"
            client.send(encode("INCR", marker))
            wait_until(lambda: marker in agent.get("/api/v1/report"), "the batch to be counted")

    store(server, after=3000)
    agent = watch(server, listen=True)
    client, numbers = server.connect(), count()
    client.send(encode("CLIENT", "REPLY", "OFF"))
    write(2)
    early = peak_kilobytes()
    write(8)
    # Keeping 800,000 requests would take over 30 MB.
    assert peak_kilobytes() - early < 16_000
    client.pipeline([["CLIENT", "REPLY", "ON"], ["GET", "after"]])
    report = agent.report()
    assert report.counts["k"] == 1_000_000
    assert report.keys["k"]["bytes_out"] == 0
    assert report.keys["after"]["bytes_out"] == bulk(3000)
    report.assert_complete()


TURN = [["GET", "small"], ["GET", "large"], ["GET", "absent"]]
TURNS = 3000


def pipelined(client):
    for _ in range(TURNS):
        client.pipeline(TURN)


def multiplexed(client):
    """Requests go out one by one while earlier replies are still arriving."""
    room = Semaphore(12)

    def send():
        for words in TURN * TURNS:
            assert room.acquire(timeout=PATIENCE)
            client.send(encode(*words))

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        for _ in TURN * TURNS:
            client.reply()
            room.release()
        sending.result()


@pytest.mark.parametrize("drive", [pipelined, multiplexed])
def test_sampling_is_fair_to_large_replies(server, watch, hook, drive):
    """Even with twelve requests in every read, the standard deviation is only 6%."""
    store(server, small=10, large=100_000)
    agent = watch(server, sampling=("--sample-every", 4))
    drive(server.connect(server.unix_socket))
    report = agent.report()
    assert report.coverage["sample_ratio"] < 0.5, "the traffic was not thinned"
    sizes = {"small": bulk(10), "large": bulk(100_000), "absent": NULL[2]}
    truth = {name: TURNS * size for name, size in sizes.items()}
    assert column(report, "bytes_out") == pytest.approx(truth, rel=0.3)
    assert column(report, "largest_reply_bytes") == sizes
    misses = {"small": 0, "large": 0, "absent": TURNS}
    assert column(report, "misses") == pytest.approx(misses, rel=0.3)
