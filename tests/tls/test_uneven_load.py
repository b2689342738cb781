"""A look is a poor picture of load that is not steady. The report must not hide that."""

import time

import pytest

from support.resp import encode


def beats(per_second, seconds):
    """Counts up at that pace, or as fast as the caller can if it falls behind."""
    start = time.monotonic()
    for beat in range(per_second * seconds):
        time.sleep(max(start + beat / per_second - time.monotonic(), 0))
        yield beat


def test_large_uploads_do_not_inflate_a_small_key(server, watch):
    agent = watch(server, sampling=["--tls"])
    reader, uploader = server.connect_tls(), server.connect_tls()
    upload = encode("SET", "large", "v" * 200_000)
    for beat in beats(1000, 6):
        for _ in range(6):
            reader.call("GET", "small")
        if beat % 200 == 0:
            uploader.exchange(upload, 1)
    report = agent.report()
    key, served = report.keys["small"], server.command_calls()["get"]
    at_least = key["qps_at_least"] * report.server["seconds"]
    assert at_least <= served
    is_right = key["count"] == pytest.approx(served, rel=0.25)
    has_wide_bounds = key["count"] - at_least >= abs(key["count"] - served)
    assert is_right or has_wide_bounds or (key["count"] < served and report.coverage["warnings"])


def test_bursts_are_listed_or_reported_unseen(server, watch):
    agent = watch(server, sampling=["--tls"])
    steady, bursty = server.connect_tls(), server.connect_tls()
    for beat in beats(1000, 6):
        for first in range(0, 16, 4):
            steady.pipeline([["GET", f"k{number}"] for number in range(first, first + 4)])
        if beat % 2000 == 1500:
            for _ in range(20):
                bursty.exchange(encode("GET", "burst:key") * 1000, 1000)
    report = agent.report()
    # The start of a burst may be counted exactly, and that alone would not do.
    is_listed = report.counts.get("burst:key", 0) > 60_000 / 3
    assert is_listed or (report.coverage["warnings"] and report.coverage["unseen_ratio"] > 0.15)
