"""The unit as systemd's own tools judge it, and what the agent tells systemd."""

import re
import shutil
import socket
import subprocess

import pytest

from support.agent import Agent, run_to_end
from support.host import HOTKEYD, PATIENCE, ROOT, wait_until
from support.load import Load


@pytest.fixture(params=["plain", "tls"])
def unit(request, tmp_path):
    path = tmp_path / "hotkeyd.service"
    text = (ROOT / "systemd/hotkeyd.service").read_text()
    path.write_text(re.sub(r"(?m)^ExecStart=\S+", f"ExecStart={HOTKEYD}", text))
    if request.param == "tls":
        (tmp_path / "hotkeyd.service.d").mkdir()
        shutil.copy(ROOT / "systemd/tls.conf", tmp_path / "hotkeyd.service.d")
    return path


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_exposure_is_at_most_three(unit):
    output = analyze("security", "--offline=true", unit).stdout
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", output)[1]) <= 3.0, output


def test_systemd_finds_no_fault(unit):
    done = analyze("verify", "--man=no", unit)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


class Manager:
    """Takes systemd's place at the other end of NOTIFY_SOCKET."""

    def __init__(self, receiver):
        self.receiver = receiver
        self.prefix = ("env", f"NOTIFY_SOCKET={receiver.getsockname()}")
        self.heard = []

    def wait_for(self, notice):
        def arrived():
            lines = self.receiver.recv(4096).decode().splitlines()
            self.heard += lines
            return notice in lines

        wait_until(arrived, notice)


@pytest.fixture
def manager(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(str(tmp_path / "notify"))
        receiver.settimeout(PATIENCE)
        yield Manager(receiver)


def test_a_run_is_announced_from_start_to_stop(server, manager):
    options = ("--exact", "--hot-rate", 20, "--hot-rate-alone", 50)
    with Agent([server], *options, listen=True, prefix=manager.prefix) as agent:
        manager.wait_for("READY=1")
        assert manager.heard == ["READY=1"]
        manager.wait_for("STATUS=Servers: 1, hot keys: 0")
        with Load(server, [("GET", "private:name")], 500):
            manager.wait_for("STATUS=Servers: 1, hot keys: 1; status: hot")
        assert manager.heard.count("WATCHDOG=1") > 1
        agent.process.terminate()
        manager.wait_for("STOPPING=1")
        assert agent.process.wait(PATIENCE) == 0
    assert "private" not in str(manager.heard)


def test_a_start_that_cannot_listen_is_never_ready(server, manager):
    options = ("--pid", server.pid, "--listen", f"127.0.0.1:{server.port}")
    assert run_to_end(*options, prefix=manager.prefix).returncode == 1
    manager.receiver.setblocking(False)
    with pytest.raises(BlockingIOError):
        manager.receiver.recv(4096)
