"""Paths, ports, processes and waiting."""

import os
import signal
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOTKEYD = Path(os.environ.get("HOTKEYD", ROOT / "build/hotkeyd")).resolve()

# Only a failing test waits this long, so it can be generous enough for a loaded machine.
# An emulated one needs a multiple of it.
PATIENCE = 30 * int(os.environ.get("HOTKEYD_PATIENCE_FACTOR", 1))
# A prefix for a command. Ctrl-Z suspends only a job: a process group of its own in the session.
AS_JOB = [sys.executable, "-c", "import os, sys; os.setpgrp(); os.execv(sys.argv[1], sys.argv[1:])"]


def wait_until(condition, what, timeout=PATIENCE):
    """Polls `condition` and returns its first true result."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(0.02)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def paused(process, how=signal.SIGSTOP):
    """Holds a child process still for the length of a `with` block."""
    process.send_signal(how)
    os.waitpid(process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def has_socket_hook():
    return b"btf_trace_sock_recv_length" in Path("/sys/kernel/btf/vmlinux").read_bytes()
