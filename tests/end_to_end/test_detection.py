"""A key's way from rising to hot to cooled, as logs, metrics and reports show it."""

import re

import pytest

from support.host import wait_until
from support.load import Load
from support.metrics import assert_valid, by_label, series

KEY = "product:12345"
BACKGROUND = [["GET", f"user:{number}"] for number in range(500)]


def states_logged(agent):
    return [re.search(r"\b(rising|hot|cooled)\b", line)[1] for line in agent.log_lines(KEY)]


def test_key_takes_off_and_cools(server, start_agent):
    agent = start_agent(server, "--window", "2s", listen=True)

    def scrape_at_full_rate():
        scrape = agent.get("/metrics")
        rate = by_label(scrape, "redis_hotkey_qps", "key").get(KEY)
        return series(scrape, "redis_hotkey_hot") and rate == pytest.approx(4000, 0.25) and scrape

    with Load(server, BACKGROUND, rate=1000):
        wait_until(lambda: "user:" in agent.get("/api/v1/report"), "the background")
        assert 'key="' not in agent.get("/metrics")

        with Load(server, [["GET", KEY]], rate=4000):
            scrape = wait_until(scrape_at_full_rate, "the key to be hot at its true rate")
            wait_until(lambda: agent.live_report().keys[KEY]["state"] == "hot", "the report")
        assert_valid(scrape)
        labels = {"server": str(server.port), "key": KEY, "reason": "rate"}
        assert (labels, 1) in series(scrape, "redis_hotkey_hot")
        assert by_label(scrape, "redis_hotkey_hot", "key").keys() == {KEY}

        wait_until(lambda: states_logged(agent)[-1:] == ["cooled"], "the key to cool")
        wait_until(lambda: not series(agent.get("/metrics"), "redis_hotkey_qps"), "no rate series")
        assert series(agent.get("/metrics"), "redis_hotkey_hot") == []

    # A stall of the whole machine can add a spell, but never changes the order within one.
    assert "rising hot cooled" in " ".join(states_logged(agent))
    assert agent.log_lines("user:") == []


def test_report_remembers_a_key_that_was_hot(server, start_agent):
    agent = start_agent(server, "--duration", "1h", "--json", "--window", "2s")
    server.connect().call("GET", "cold")
    with Load(server, [["GET", KEY]], rate=4000):
        wait_until(lambda: "hot" in states_logged(agent), "the key to be hot")
    agent.wait_for_log("cooled", KEY)
    keys = agent.report().keys
    assert keys[KEY]["hot"] is True
    assert "rate" in keys[KEY]["reasons"]
    assert keys["cold"]["hot"] is False
