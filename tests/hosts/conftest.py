"""Agents here discover their servers, but only on the test's own ports."""

import subprocess

import pytest

from support.agent import Agent
from support.server import spare_ports


@pytest.fixture
def port():
    return spare_ports(1)[0]


@pytest.fixture
def discover(cleanup):
    """discover(ports, servers that already run, *options) serves HTTP, and agent.report() works."""

    def start(ports, servers=(), *options, prefix=()):
        options = ("--duration", "1h", "--json", "--top", 1000, *options)
        agent = Agent(servers, *options, listen=True, ports=ports, prefix=prefix)
        cleanup.enter_context(agent)
        cleanup.callback(lambda: print(agent.log))
        return agent

    return start


@pytest.fixture
def ring_user(cleanup, port, tmp_path, request):
    """A process that looks like Dragonfly, listening on `port`."""
    program = tmp_path / "dragonfly"
    source = request.path.with_name("ring_user.c")
    subprocess.run(["cc", "-pthread", "-o", program, source], check=True)
    process = cleanup.enter_context(subprocess.Popen([program, str(port)], stdout=subprocess.PIPE))
    cleanup.callback(process.kill)
    assert process.stdout.readline() == b"ready\n"
    return process
