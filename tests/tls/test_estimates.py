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


def assert_accounted_for(report, served):
    """Looks may miss a fifth by chance before the report has to say so."""
    counted = sum(report.counts.values()) / served
    assert counted < 1.15
    assert 0.75 < counted + report.coverage["unseen_ratio"] < 1.25, report.coverage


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
    assert report.coverage["sample_ratio"] < 0.9, "the probes never came off"
    assert_accounted_for(report, served)
    assert report.counts["most"] > 0.75 * served / 2
    assert report.counts["most"] == pytest.approx(3 * report.counts["rest"], rel=0.02)


def test_a_quiet_server_is_counted_exactly(server, watch):
    # With a fixed period, busy neighbours cannot bring on looks. The uprobes keep their budget.
    agent = watch(server, sampling=["--tls", "--sample-every", 1])
    client = server.connect_tls()
    for _ in range(30):
        client.pipeline([["GET", "seldom"]] * 3)
        time.sleep(0.04)
    report = agent.report()
    assert report.counts == {"seldom": 90}
    report.assert_complete()


def test_slow_uprobes_own_up_to_the_looks_that_they_sit_out(server, start_agent):
    agent = start_agent(server, "--tls", "--hook", "syscall", "--duration", "1h", "--json")
    keep_asking(server.connect_tls(), "steady", 7)  # longer than one look may stand for
    assert_accounted_for(agent.report(), server.command_calls()["get"])


def test_looks_go_on_after_the_agent_was_stopped_with_the_probes_on(server, watch):
    agent = watch(server, sampling=["--tls"])
    client = server.connect_tls()
    with paused(agent.process):
        keep_asking(client, "during", 2)
    during = server.command_calls()["get"]
    keep_asking(client, "after", 3)
    after = server.command_calls()["get"] - during
    assert agent.report().counts["after"] > after / 4


def test_plain_clients_stay_sampled_while_the_probes_are_on(hook, server, watch):
    agent = watch(server, sampling=["--tls", "--sample-every", 4])
    client = server.connect()
    for _ in range(6000):
        client.call("GET", "plain")
    report = agent.report()
    assert report.coverage["sample_ratio"] == pytest.approx(0.25, rel=0.2)
    assert report.counts == {"plain": pytest.approx(6000, rel=0.15)}
