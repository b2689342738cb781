"""/metrics, /healthz and /api/v1/report."""

from contextlib import suppress
from urllib.request import urlopen

import pytest

from support.host import PATIENCE, free_port, wait_until
from support.load import Load
from support.metrics import assert_valid, by_label, series
from support.names import AWKWARD, CUT_CHINESE


def test_health_and_unknown_paths(server, start_agent):
    agent = start_agent(server, listen=True)
    assert agent.get("/healthz") == "ok\n"
    assert agent.request("/no/such/page")[0] == 404


@pytest.mark.parametrize("address, hosts", [("[::1]", ["[::1]"]), ("[::]", ["[::1]", "127.0.0.1"])])
def test_listening_on_ipv6(server, start_agent, address, hosts):
    port = free_port()
    start_agent(server, "--listen", f"{address}:{port}")

    def healthy(host):
        with suppress(OSError), urlopen(
            f"http://{host}:{port}/healthz", timeout=PATIENCE
        ) as answer:
            return answer.read() == b"ok\n"

    wait_until(lambda: all(map(healthy, hosts)), "an answer at each address")


def test_metrics_of_a_server_without_hot_keys(server, start_agent):
    agent = start_agent(server, "--exact", listen=True)
    server.connect().pipeline([["GET", f"key:{number}"] for number in range(200)] + [["NOSUCH"]])

    def commands():
        return by_label(agent.get("/metrics"), "redis_hotkey_commands_total", "command")

    wait_until(lambda: commands().get("other"), "the last command to be counted")
    assert (commands()["get"], commands()["other"]) == (200, 1)
    _, content_type, scrape = agent.request("/metrics")
    assert content_type.startswith("text/plain")
    assert_valid(scrape)
    assert series(scrape, "hotkeyd_server_up") == [({"server": str(server.port)}, 1)]
    assert 'key="' not in scrape
    names = [line for line in scrape.splitlines() if line and not line.startswith("#")]
    assert [name for name in names if not name.startswith(("redis_hotkey_", "hotkeyd_"))] == []


def test_live_report_has_the_shape_of_the_final_one(server, watch):
    agent = watch(server, listen=True)
    server.connect().pipeline([["GET", "k"]] * 50)
    wait_until(lambda: '"k"' in agent.get("/api/v1/report"), "the key")
    assert agent.request("/api/v1/report")[1].startswith("application/json")
    live, final = agent.live_report(), agent.report()
    assert live.json.keys() == final.json.keys()
    assert live.server.keys() == final.server.keys()
    assert live.keys["k"].keys() == final.keys["k"].keys()


def test_window_forgets_and_counters_do_not(server, start_agent):
    agent = start_agent(server, "--exact", "--window", "2s", listen=True)
    with Load(server, [["GET", "k"]], rate=100) as load:
        wait_until(lambda: '"k"' in agent.get("/api/v1/report"), "the key")
    wait_until(lambda: not agent.live_report().counts, "the key to leave the window")
    totals = by_label(agent.get("/metrics"), "redis_hotkey_commands_total", "command")
    assert totals["get"] == load.sent


def test_awkward_names_leave_the_scrape_valid(server, start_agent):
    agent = start_agent(server, "--reveal-keys", "--window", "2s", listen=True)

    def scrape_with_all():
        scrape = agent.get("/metrics")
        return len(series(scrape, "redis_hotkey_hot")) > len(AWKWARD) and scrape

    with Load(server, [["EXISTS", *AWKWARD, CUT_CHINESE]], rate=10_000):
        scrape = wait_until(scrape_with_all, "every key to be hot")
    assert_valid(scrape)
    assert by_label(scrape, "redis_hotkey_qps", "key").keys() > set(AWKWARD.values())
    assert agent.log.replace("\n", "").isprintable()
