"""What is said of TLS traffic that is not read, or read only for a part of the time."""

import time

import pytest

from support.host import paused, wait_until
from support.metrics import by_label
from support.resp import encode

# What TLS 1.3 adds to each record: a header, a content type and a tag.
RECORD_OVERHEAD = 5 + 1 + 16


def keep_asking(client, key, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        client.call("GET", key)


@pytest.mark.parametrize("sampling", [["--exact"], ["--sample-every", 4]], ids=["exact", "sampled"])
def test_ciphertext_is_measured_and_yields_no_keys(hook, server, watch, sampling):
    old = server.connect_tls()
    agent = watch(server, sampling=sampling, listen=True)
    for client in [old, server.connect_tls()]:
        for _ in range(2000):
            client.call("GET", "hidden")
    wait_until(lambda: "run with --tls" in agent.get("/api/v1/report"), "the remedy")
    report = agent.report()
    assert report.counts == {}
    assert set(report.commands) <= {"ping"}
    sent = 4000 * (len(encode("GET", "hidden")) + RECORD_OVERHEAD)
    assert report.coverage["encrypted_bytes"] == pytest.approx(sent, rel=0.2)
    assert report.coverage["unparsed_bytes"] < sent / 50


def test_the_estimate_follows_the_load_and_stops_with_it(server, watch):
    agent = watch(server, sampling=["--tls"], listen=True)
    clients = [server.connect_tls() for _ in range(8)]
    batch = encode("GET", "most") * 3 + encode("GET", "rest")
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        for client in clients:
            client.send(batch)
        for client in clients:
            client.exchange(b"", 4)

    def counted_after_a_second():
        time.sleep(1)
        return by_label(agent.get("/metrics"), "redis_hotkey_commands_total", "command")["get"]

    assert counted_after_a_second() == counted_after_a_second()
    served = server.command_calls()["get"]
    report = agent.report()
    print(served, report.counts, report.coverage)
    assert report.coverage["sample_ratio"] < 0.9, "the probes never came off"
    assert report.counts == pytest.approx({"most": served * 0.75, "rest": served / 4}, rel=0.1)


def test_short_looks_keep_the_estimate_from_going_stale(server, watch):
    agent = watch(server, sampling=["--tls"])
    keep_asking(server.connect_tls(), "steady", 14)  # a look stands in for 10 s
    report = agent.report()
    assert report.coverage["unseen_ratio"] < 0.05
    assert report.counts["steady"] == pytest.approx(server.command_calls()["get"], rel=0.15)


def test_an_old_look_does_not_stand_in_for_a_stopped_agent(server, watch):
    agent = watch(server, sampling=["--tls"])
    client = server.connect_tls()
    keep_asking(client, "before", 2)
    before = server.command_calls()["get"]
    with paused(agent.process):
        keep_asking(client, "during", 3)
    assert agent.report().counts["before"] < 1.5 * before


def test_plain_clients_stay_sampled_while_the_probes_are_on(hook, server, watch):
    agent = watch(server, sampling=["--tls", "--sample-every", 4])
    client = server.connect()
    for _ in range(6000):
        client.call("GET", "plain")
    report = agent.report()
    assert report.coverage["sample_ratio"] == pytest.approx(0.25, rel=0.2)
    assert report.counts == {"plain": pytest.approx(6000, rel=0.15)}
