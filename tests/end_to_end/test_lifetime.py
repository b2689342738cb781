"""How a run ends, and what it leaves behind."""

import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.agent import Report
from support.host import AS_JOB, PATIENCE, paused, wait_until
from support.metrics import by_label
from support.resp import encode


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_signal_stops_the_service(server, start_agent, how):
    agent = start_agent(server, listen=True)
    assert agent.finish(how) == ""
    assert len(agent.log_lines("watching", str(server.port))) == 1


def test_ends_when_the_last_server_exits(start_server, start_agent):
    first, last = start_server(), start_server()
    agent = start_agent([first, last], listen=True)

    def up():
        servers = by_label(agent.get("/metrics"), "hotkeyd_server_up", "server")
        return {int(port) for port, value in servers.items() if value == 1}

    wait_until(lambda: up() == {first.port, last.port}, "both servers to be up")
    first.stop()
    wait_until(lambda: up() == {last.port}, "one server to be left")
    said = agent.log
    last.stop()
    assert agent.process.wait(PATIENCE) == 0
    assert "exit" in agent.log.removeprefix(said)


def test_report_survives_the_server(server, watch):
    agent = watch(server)
    server.connect().pipeline([["GET", "k"]] * 10)
    server.stop()
    assert agent.process.wait(PATIENCE) == 0
    assert Report(agent.output).counts == {"k": 10}


def programs_of(pid):
    descriptions = "".join(path.read_text() for path in Path(f"/proc/{pid}/fdinfo").iterdir())
    return set(re.findall(r"^prog_id:\s+(\d+)", descriptions, re.MULTILINE))


def is_loaded(program):
    shown = subprocess.run(["bpftool", "prog", "show", "id", program], capture_output=True)
    return shown.returncode == 0


def test_kill_leaves_nothing_loaded(hook, server, watch):
    agent = watch(server)
    client = server.connect()
    client.call("GET", "first")
    with paused(agent.process):  # so that its descriptors hold still
        programs = programs_of(agent.pid)
    assert programs and all(map(is_loaded, programs))
    agent.process.kill()
    wait_until(lambda: not any(map(is_loaded, programs)), "the programs to be unloaded")

    successor = watch(server)
    client.call("GET", "second")
    assert successor.report().counts == {"second": 1}


def test_stopped_agent_harms_nobody_and_counts_its_loss(server, watch):
    agent = watch(server)
    sent = 100_000  # with names this long, several times what the rings hold
    with paused(agent.process):
        server.run_tool("redis-cli", "--pipe", stdin=encode("GET", "k" * 200) * sent)
    assert server.command_calls()["get"] == sent
    report = agent.report()
    assert report.coverage["lost_samples"] > 0
    assert report.counts["k" * 200] + report.coverage["lost_samples"] >= sent


@pytest.mark.parametrize("duration", ["1h", "2s"], ids=["goes-on", "ends-meanwhile"])
def test_the_time_after_ctrl_z_counts_as_unseen(server, start_agent, duration):
    agent = start_agent(server, "--duration", duration, "--json", prefix=AS_JOB)
    with paused(agent.process, signal.SIGTSTP):
        server.connect().pipeline([["GET", "meanwhile"]] * 1000)
        time.sleep(2)
    if duration == "2s":
        agent.process.wait(PATIENCE)
    report = agent.report()
    assert report.counts == {}
    assert report.coverage["paused_seconds"] >= 2
    assert "Ctrl-Z" in report.server["warnings"][0]
