"""Readers that stall or go away hold up neither detection nor the end of a run."""

import fcntl
import json
import itertools
import os
import pty
import re
import select
import signal
import socket
import subprocess
import termios
import time
import urllib.request
from contextlib import suppress

import pytest

from support.agent import command_line
from support.host import PATIENCE, free_port, wait_until
from support.load import Load

PROMPTLY = PATIENCE / 6
PAGE = 4096
TIMED = ("--duration", "1h", "--json")
LOW_THRESHOLDS = ("--hot-rate", 5, "--hot-rate-alone", 5)


class Run:
    """An agent whose streams the test chooses, so it is followed over HTTP alone."""

    def __init__(self, process, port, server):
        self.process, self.port, self.server = process, port, server

    def report(self):
        with suppress(OSError):
            url = f"http://127.0.0.1:{self.port}/api/v1/report"
            with urllib.request.urlopen(url, timeout=PROMPTLY) as answer:
                return answer.read().decode()
        return ""

    def assert_counts(self, key):
        self.server.call("GET", key)
        wait_until(lambda: key in self.report(), f"{key} to be counted", 2 * PROMPTLY)

    def end(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(PROMPTLY)


@pytest.fixture
def start(server, cleanup, tmp_path):
    def start(*options, prefix=(), **streams):
        port = free_port()
        options += ("--pid", server.pid, "--listen", f"127.0.0.1:{port}", "--exact")
        options += ("--reveal-keys", "--top", 1000, "--state-dir", tmp_path / "state")
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, **streams}
        process = cleanup.enter_context(
            subprocess.Popen(command_line(*options, prefix=prefix), **streams)
        )
        cleanup.callback(process.kill)
        run = Run(process, port, server)
        wait_until(run.report, "the first figures", 2 * PROMPTLY)
        return run

    return start


@pytest.fixture
def pipe(cleanup):
    """The two ends of a pipe that holds one page."""
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, PAGE)
    return cleanup.enter_context(open(reader, "rb", 0)), cleanup.enter_context(
        open(writer, "wb", 0)
    )


@pytest.fixture
def full_pipe(pipe):
    pipe[1].write(b"\n" * PAGE)
    return pipe


@pytest.fixture
def terminal(cleanup):
    """The emulator's end of a terminal, and the program's."""
    return [cleanup.enter_context(open(end, "r+b", 0)) for end in pty.openpty()]


def test_an_unread_log_holds_up_nothing(start, full_pipe):
    run = start(stderr=full_pipe[1])
    run.assert_counts("meanwhile")
    assert os.get_blocking(full_pipe[1].fileno()), "others who share the pipe would see errors"
    assert run.end() == 0


def test_a_returning_reader_learns_how_many_lines_were_dropped(server, start, full_pipe):
    reader, writer = full_pipe
    run = start(*LOW_THRESHOLDS, stderr=writer)
    writer.close()
    # Each is 1 KB once escaped, and has a pattern of its own, so that they are no family.
    words = itertools.product(b"ghijklmnopqrstuvwxyz", repeat=2)
    keys = [bytes(word) + b":" + b"\1" * 250 for word in words]
    with Load(server, [("GET", key) for key in keys], 50 * len(keys)):
        wait_until(lambda: run.report().count('"hot": true') >= len(keys), "all to be hot")
        run.process.terminate()
        log = reader.readall().decode()
    (dropped,) = re.findall(r"left out (\d+) lines, as standard error was not being read", log)
    assert 0 < len(keys) - log.count("is hot") <= int(dropped)
    assert run.process.wait(PROMPTLY) == 0


def test_a_late_reader_gets_every_line_and_then_the_error(start, full_pipe):
    reader, writer = full_pipe
    with open("/dev/full", "wb") as full:
        run = start(*TIMED, stdout=full, stderr=writer)
    writer.close()
    run.server.stop()
    time.sleep(0.3)
    lines = reader.readall().decode().strip().splitlines()
    assert "watching" in lines[0] and "exit" in lines[-2] and "No space left" in lines[-1]
    assert run.process.wait(PROMPTLY) == 1


def test_an_unread_notify_socket_holds_up_nothing(start, cleanup, tmp_path):
    path = str(tmp_path / "notify")
    cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(path)
    # One sender's buffer may fill before the receiver's queue does, so each takes a new socket.
    with pytest.raises(BlockingIOError):
        while True:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(b"x", socket.MSG_DONTWAIT, path)
    run = start(prefix=("env", f"NOTIFY_SOCKET={path}"))
    run.assert_counts("meanwhile")
    assert run.end() == 0


def test_a_stalled_progress_line_does_not_hold_up_the_report(start, terminal, tmp_path):
    termios.tcflow(terminal[1], termios.TCOOFF)
    with open(tmp_path / "report", "wb") as report:
        run = start(*TIMED, stdout=report, stderr=terminal[1])
    run.assert_counts("meanwhile")
    assert run.end() == 0
    assert "meanwhile" in (tmp_path / "report").read_text()


def start_long_report(start, writer, *options):
    run = start(*TIMED, *options, stdout=writer, stderr=subprocess.PIPE)
    writer.close()
    run.server.connect().pipeline([("GET", f"key:{number}") for number in range(100)])
    run.assert_counts("last")
    return run


def test_sigterm_ends_a_run_whose_report_nobody_reads(start, pipe, tmp_path):
    run = start_long_report(start, pipe[1], "--html", tmp_path / "page.html")
    assert run.end() == 1
    assert b"cannot write the report: it was not being read" in run.process.stderr.read()
    assert "key:99" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_signal_ends_the_wait_for_a_pager(start, pipe, how):
    run = start_long_report(start, pipe[1])
    run.server.stop()
    assert select.select([pipe[0]], [], [], PATIENCE)[0]
    assert run.end(how) == 1


def test_a_slow_pager_gets_the_whole_report_after_ctrl_c(start, pipe):
    run = start_long_report(start, pipe[1])
    run.process.send_signal(signal.SIGINT)
    time.sleep(2.5)  # longer than a reader may stall after SIGTERM
    (entry,) = json.loads(pipe[0].readall())["servers"]
    assert len(entry["keys"]) == 101
    assert run.process.wait(PROMPTLY) == 0


def test_the_page_is_saved_when_the_terminal_closes(start, terminal, tmp_path):
    emulator, device = terminal
    streams = {"stdin": device, "stdout": device, "stderr": device}
    run = start(*TIMED, "--html", tmp_path / "page.html", prefix=("setsid", "--ctty"), **streams)
    run.assert_counts("meanwhile")
    emulator.close()
    assert run.process.wait(PROMPTLY) == 1
    assert "meanwhile" in (tmp_path / "page.html").read_text()
