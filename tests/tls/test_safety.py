"""The uprobes harm no server and leak no secret, and a server they cannot read is named."""

import os
import re
import resource
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import pytest

from capture.test_secrets import COMMANDS, MARKER, mapped_bpf_memory
from support.host import AS_JOB, paused, wait_until
from support.server import PROGRAMS


def library_of(server):
    return Path(re.search(r"/\S+/libssl\.so\S*", Path(f"/proc/{server.pid}/maps").read_text())[0])


def library_code(server):
    maps = Path(f"/proc/{server.pid}/maps").read_text()
    start, end = (int(at, 16) for at in re.search(r"(\w+)-(\w+) r-xp .*libssl", maps).groups())
    with open(f"/proc/{server.pid}/mem", "rb", buffering=0) as memory:
        memory.seek(start)
        return memory.read(end - start)


def ask(server, times=10):
    assert server.connect_tls().pipeline([["GET", "asked"]] * times) == [None] * times


@pytest.fixture
def start_program(monkeypatch, start_server):
    def start(program):
        monkeypatch.setitem(PROGRAMS, "custom", program)
        return start_server(flavour="custom")

    return start


def test_passwords_never_reach_the_ring(server, watch_tls):
    agent = watch_tls(server, listen=True)
    server.connect_tls().pipeline(COMMANDS)
    wait_until(lambda: "witness-key" in agent.get("/api/v1/report"), "the samples to be drained")
    rings = b"".join(mapped_bpf_memory(agent.pid)).lower()
    assert rings.count(b"witness-key") > 0, "the search does not reach the samples"
    assert rings.count(MARKER.lower().encode()) == 0
    assert agent.report().counts == {"absent": 2, "witness-key": 2}


def test_a_library_replaced_on_disk(server, start_server, watch_tls, tmp_path, monkeypatch):
    original = library_of(server)
    copy = Path(shutil.copy(original, tmp_path))
    with monkeypatch.context() as patch:
        patch.setenv("LD_LIBRARY_PATH", str(tmp_path))
        upgraded = start_server()
    assert library_of(upgraded) == copy
    copy.unlink()
    shutil.copy(original, copy)
    agent = watch_tls(upgraded)
    ask(upgraded)
    assert agent.report().counts == {"asked": 10}


def test_a_server_without_libssl_is_named(server, start_program, watch_tls, tmp_path, monkeypatch):
    # Under another name, the library is as hidden as one that is linked statically.
    shutil.copy(library_of(server), tmp_path / "libxyz.so.3")
    program = Path(shutil.copy(PROGRAMS["debian"], tmp_path))
    program.write_bytes(program.read_bytes().replace(b"libssl.so.3", b"libxyz.so.3"))
    with monkeypatch.context() as patch:
        patch.setenv("LD_LIBRARY_PATH", str(tmp_path))
        hidden = start_program(program)
    agent = watch_tls(hidden)
    ask(hidden, 1000)
    report = agent.report()
    assert report.counts == {}
    assert report.coverage["encrypted_bytes"] > 0
    assert "use a build with a shared libssl" in agent.output
    assert "run with --tls" not in agent.output


def test_a_server_under_seccomp_survives(start_program, watch_tls, tmp_path):
    script, wrapper = Path(__file__).with_name("under_seccomp.py"), tmp_path / "wrapper"
    wrapper.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{script}" "{PROGRAMS["debian"]}" "$@"')
    wrapper.chmod(0o755)
    server = start_program(wrapper)
    assert "Seccomp:\t2" in Path(f"/proc/{server.pid}/status").read_text()
    agent = watch_tls(server)
    ask(server, 1000)
    counts = agent.report().counts
    assert counts == ({} if "seccomp filter" in agent.output else {"asked": 1000})
    ask(server)


def test_bgsave_under_the_probes(server, watch_tls):
    agent = watch_tls(server)
    server.connect_tls().pipeline([["SET", "saved", "v"], ["BGSAVE"]])
    ask(server)
    wait_until(lambda: server.info("persistence")["rdb_changes_since_last_save"] == "0", "the save")
    ask(server)
    assert agent.report().counts == {"saved": 1, "asked": 20}


def test_a_killed_agent_leaves_the_server_as_it_was(server, watch_tls):
    untouched = library_code(server)
    agent = watch_tls(server)
    ask(server)
    assert library_code(server) != untouched
    agent.process.kill()
    ask(server)
    wait_until(lambda: library_code(server) == untouched, "the breakpoints to go")
    agent = watch_tls(server)
    ask(server)
    assert agent.report().counts == {"asked": 10}


@pytest.mark.parametrize("hook", [[], ["--hook", "syscall"]], ids=["default", "older-uprobes"])
def test_ctrl_z_takes_the_probes_off_until_the_run_goes_on(server, start_agent, hook):
    untouched = library_code(server)
    agent = start_agent(server, "--tls", "--exact", *hook, listen=True, prefix=AS_JOB)
    assert library_code(server) != untouched
    with paused(agent.process, signal.SIGTSTP):
        assert library_code(server) == untouched
        ask(server)
    wait_until(lambda: agent.live_report().coverage["paused_seconds"], "the gap to be reported")

    def counted_again():
        ask(server)
        return "asked" in agent.live_report().counts

    wait_until(counted_again, "the probes to come back")


@pytest.mark.parametrize("hook", [[], ["--hook", "syscall"]], ids=["default", "older-uprobes"])
def test_many_servers_stay_within_the_threads_of_the_unit(start_server, start_agent, hook):
    servers = [start_server() for _ in range(16)]
    untouched = [library_code(server) for server in servers]
    agent = start_agent(servers, "--tls", *hook, listen=True, prefix=AS_JOB)

    def probed():
        return [library_code(server) != code for server, code in zip(servers, untouched)]

    def pause_and_exit():
        wait_until(lambda: all(probed()), "the probes")
        with paused(agent.process, signal.SIGTSTP):
            assert not any(probed())
        wait_until(lambda: all(probed()), "the probes to come back")
        agent.finish()

    most = 0
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(pause_and_exit)
        with suppress(FileNotFoundError, ProcessLookupError):  # once the agent has ended
            while not wait([run], timeout=0.001).done:
                most = max(most, len(os.listdir(f"/proc/{agent.pid}/task")))
        run.result()
    assert 1 < most < 64, "the unit has TasksMax=64"


def test_probes_that_found_no_descriptor_are_tried_again(server, start_agent):
    agent = start_agent(server, "--tls", listen=True, prefix=AS_JOB)
    limits = resource.prlimit(agent.pid, resource.RLIMIT_NOFILE)
    with paused(agent.process, signal.SIGTSTP):
        taken = {int(name) for name in os.listdir(f"/proc/{agent.pid}/fd")}
        free = [number for number in range(max(taken) + 5) if number not in taken]
        # Enough for the hook, but not for four uprobes as well.
        resource.prlimit(agent.pid, resource.RLIMIT_NOFILE, (free[4], limits[1]))

    def after_asking():
        ask(server, 100)
        return agent.live_report()

    wait_until(
        lambda: "Too many open files" in str(after_asking().coverage["warnings"]), "the cause"
    )
    assert "asked" not in agent.live_report().counts
    resource.prlimit(agent.pid, resource.RLIMIT_NOFILE, limits)
    wait_until(lambda: "asked" in after_asking().counts, "another try")
