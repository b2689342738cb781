"""The agent stays within its budget, and says what that costs."""

import pytest

from support.host import paused, wait_until
from support.load import Load
from support.vitals import Maps


def test_lowers_then_pauses_then_resumes(server, start_agent):
    agent = start_agent(server, "--max-cpu", "0.0001", listen=True)
    client = server.connect()
    agent.wait_for_log("--max-cpu", "lowered sampling to 1/4")
    agent.wait_for_log("paused")
    wait_until(lambda: agent.metric("hotkeyd_paused") == 1, "the pause")
    assert agent.metric("hotkeyd_sampling_slowdown_ratio") == 64
    assert agent.metric("hotkeyd_pauses_total") == 1
    client.call("GET", "during")
    wait_until(lambda: agent.metric("hotkeyd_unseen_ratio") > 0, "the pause to count as unseen")

    agent.wait_for_log("resumed")
    with Load(server, [("GET", "after")], 2000):
        counts = wait_until(lambda: agent.live_report().counts, "samples")
    assert counts.keys() == {"after"}


def test_memory_budget_lowers_sampling(server, start_agent):
    agent = start_agent(server, "--max-memory", "1MB")
    agent.wait_for_log("--max-memory", "lowered sampling")


def test_busy_server_does_not_starve_a_quiet_one(start_server, discover):
    busy, quiet = start_server(), start_server()
    agent = discover([busy.port, quiet.port], [busy, quiet], "--max-cpu", 1)
    with Load(quiet, [("GET", "k")], 100) as load:
        busy.run_tool("redis-benchmark", "-t", "get", "-n", 4_000_000, "-P", 64, "-c", 4)
    report = agent.report()
    sampled = [report.of(server)["coverage"]["sample_ratio"] for server in (busy, quiet)]
    assert sampled[0] < sampled[1] / 3  # both have the same looks, but not the same period
    (row,) = report.of(quiet)["keys"]
    assert row["count"] == pytest.approx(load.sent, rel=0.6)


def test_the_hooks_sample_less_by_themselves_while_the_agent_is_stopped(start_server, discover):
    busy, quiet = start_server(), start_server()
    agent = discover([busy.port, quiet.port], [busy, quiet])
    client = quiet.connect()
    with paused(agent.process):
        busy.run_tool("redis-benchmark", "-t", "get", "-n", 500_000, "-P", 64, "-c", 4)
        for _ in range(100):
            client.call("GET", "k")
        periods = Maps(agent.pid).periods()
    assert periods[busy.pid] >= 16 and periods[quiet.pid] == 1
    assert [(row["key"], row["count"]) for row in agent.report().of(quiet)["keys"]] == [("k", 100)]


def test_runs_under_way_do_not_drive_the_period_to_its_limit(server, watch):
    keys = [f"key:{number}" for number in range(100)]
    server.call("MSET", *(word for key in keys for word in (key, "v" * 64)))
    agent = watch(server, sampling=())
    with paused(agent.process):
        server.run_tool("redis-benchmark", "-n", 8000, "-P", 16, "MGET", *keys)
        assert 1 < Maps(agent.pid).periods()[server.pid] <= 4096


def test_unique_keys_and_short_connections_fit_in_32_mib(server, start_agent):
    agent = start_agent(server, "--exact", listen=True)
    server.run_tool("redis-benchmark", "-t", "get", "-n", 2_000_000, "-r", 2**31 - 1, "-P", 32)
    after_keys = agent.metric("hotkeyd_resident_memory_bytes")
    server.run_tool("redis-benchmark", "-s", server.unix_socket, "-t", "get", "-n", 50_000, "-k", 0)
    assert agent.metric("hotkeyd_parsed_bytes_total") > 0
    assert max(after_keys, agent.metric("hotkeyd_resident_memory_bytes")) < 32 * 2**20
