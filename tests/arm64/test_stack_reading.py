"""The parts of the CPU sampler that differ by architecture: registers, frames and calls.

These run on x86-64 too. An emulated machine is slow and uneven, so each waits for a wide margin.
"""

import subprocess

import pytest

from support.host import wait_until
from support.server import PROGRAMS

SEARCH_INSIDE = "return redis.call('LPOS', 'queue', 'absent')"


@pytest.fixture
def watch_load(server, start_agent, cleanup):
    """Starts redis-benchmark with these arguments, and then the agent."""

    def start(*arguments):
        command = [PROGRAMS["debian"].with_name("redis-benchmark"), "-h", "127.0.0.1"]
        command += ["-p", server.port, "-l", "-c", 2, *arguments]
        load = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
        cleanup.callback(load.wait)
        cleanup.callback(load.kill)
        # Under emulation it would pass its usual limit, and pause.
        return start_agent(server, "--max-cpu", 1, "--log-level", "debug", listen=True)

    return start


@pytest.fixture
def queue(server):
    for _ in range(100):
        server.call("RPUSH", "queue", *["job"] * 1000)


def report_when(agent, cpu_of, least):
    """The first report in which `cpu_of` is at least that part of the server's CPU."""

    def reached():
        report = agent.live_report()
        return cpu_of(report) > least * report.server["cpu_share"] > 0 and report

    return wait_until(reached, f"{least:.0%} of the server's CPU")


def queue_cpu(report):
    return report.keys.get("queue", {}).get("cpu_share", 0)


def part(name):
    return lambda report: report.server["cpu_parts"][name]


def test_a_costly_key_has_its_command_and_client(queue, watch_load):
    agent = watch_load("LPOS", "queue", "absent")
    server = report_when(agent, queue_cpu, 0.5).server
    assert server["cpu_parts"]["commands"] > 0.4 * server["cpu_share"]
    assert server["command_cpu"]["lpos"] > 0.4 * server["cpu_share"]
    assert server["client_cpu"]["127.0.0.1"] > 0.4 * server["cpu_share"]


def test_the_frames_of_a_script_are_walked_to_their_end(queue, watch_load):
    agent = watch_load("EVAL", SEARCH_INSIDE, 1, "queue")
    server = report_when(agent, queue_cpu, 0.5).server
    assert server["command_cpu"]["eval"] > 0.4 * server["cpu_share"]
    assert "lpos" not in server["command_cpu"]


def test_a_direct_call_marks_eviction(server, watch_load):
    server.call("CONFIG", "SET", "maxmemory", "3mb", "maxmemory-policy", "allkeys-lru")
    server.call("CONFIG", "SET", "maxmemory-samples", 64)
    agent = watch_load("-P", 100, "-r", 100_000_000, "SET", "key:__rand_int__", "v" * 500)
    report = report_when(agent, part("eviction"), 0.15)
    assert report.server["cpu_parts"]["persistence"] < 0.05 * report.server["cpu_share"]


def test_the_system_call_marks_the_network(watch_load):
    report = report_when(watch_load("GET", "cheap"), part("network"), 0.5)
    assert report.server["cpu_parts"]["eviction"] == 0
