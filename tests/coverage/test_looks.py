"""A busy host is watched in looks, under the default options."""

import time

import pytest

from support.load import Batches, Load, saturated


@pytest.fixture
def busy_neighbour(start_server):
    with saturated(start_server(), "GET", "elsewhere"):
        yield


def attached_share(report):
    return report.json["attached_seconds"] / report.json["duration_seconds"]


def test_a_saturated_server_is_counted_from_looks(server, watch, hook):
    with saturated(server, "GET", "k"):
        agent = watch(server, sampling=())
        before = server.command_calls()["get"]
        time.sleep(4)
        truth = server.command_calls()["get"] - before
        report = agent.report()
    assert report.json["looks"] >= 6 and attached_share(report) < 0.85
    assert report.counts == {"k": pytest.approx(truth, rel=0.25)}
    assert report.server["status"] == "hot"
    assert report.coverage["unseen_ratio"] < 0.05


def test_a_busy_neighbour_is_spared_and_a_hot_key_still_found(server, watch, hook, busy_neighbour):
    agent = watch(server, sampling=())
    time.sleep(1)
    with Load(server, [("GET", "sudden")], 8000):
        agent.wait_for_log("sudden", "is hot")
    report = agent.report()
    assert attached_share(report) < 0.85
    assert report.keys.keys() == {"sudden"}


def test_a_large_value_read_now_and_then_beside_a_busy_neighbour(server, watch, busy_neighbour):
    server.call("SET", "large", b"v" * 4_000_000)
    agent = watch(server, sampling=())
    time.sleep(1)
    with Load(server, [("GET", "large")], 10):
        agent.wait_for_log("large", "is hot")
    assert "bandwidth" in agent.report().keys["large"]["reasons"]


def test_batches_between_looks_are_found_or_reported_unseen(server, watch, busy_neighbour):
    agent = watch(server, sampling=())
    time.sleep(1)
    with Batches(server, [("GET", "batched")], 7000) as load:
        time.sleep(3.5)
    report = agent.report()
    found = report.counts.get("batched") == pytest.approx(load.sent, rel=0.3)
    assert found or report.coverage["warnings"], report.counts


def test_what_subscribers_are_sent_is_counted(server, watch):
    subscribers = [server.connect() for _ in range(100)]
    for subscriber in subscribers:
        subscriber.call("SUBSCRIBE", "news")
    agent = watch(server, sampling=())
    before = int(server.info("stats")["total_net_output_bytes"])
    with Load(server, [("PUBLISH", "news", b"v" * 100)], 200):
        time.sleep(3)
    truth = int(server.info("stats")["total_net_output_bytes"]) - before
    assert agent.report().server["bytes_out"] == pytest.approx(truth, rel=0.4)


def test_an_unbroken_stream_of_large_values_is_one_spell(server, watch):
    agent = watch(server, sampling=())
    with saturated(server, "-c", "1", "-P", "200", "-d", "20000", "-t", "set"):
        time.sleep(6)
        truth = server.command_calls()["set"]
        report = agent.report()
    assert report.counts == {"key:__rand_int__": pytest.approx(truth, rel=0.3)}
    assert [spell["state"] for spell in report.server["spells"]] == ["hot"]
