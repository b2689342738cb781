"""The terminal is given back however a run ends, and never holds up the agent."""

import os
import signal
import termios

import pytest
from support.host import wait_until
from support.load import Load


@pytest.mark.parametrize("number, status", [(signal.SIGINT, 0), (signal.SIGSEGV, 139)])
def test_a_signal_restores_the_terminal(server, terminal, number, status):
    terminal.start([server])
    terminal.wait_for("Coverage")
    os.kill(terminal.pid, number)
    terminal.assert_restored()
    terminal.assert_status(status)


def test_suspending_resuming_and_the_end_of_the_server(server, terminal):
    terminal.start([server])
    terminal.wait_for("Coverage")
    terminal.press("C-z")
    terminal.wait_for("Stopped")
    terminal.assert_restored()
    terminal.press("fg", "Enter")
    terminal.wait_for("Coverage")
    terminal.press("?")
    terminal.wait_for("counting goes on")
    server.stop()
    terminal.assert_restored()
    terminal.wait_for("has exited")


def test_suspending_a_script_around_it(server, terminal):
    terminal.start([server], in_script=True)
    terminal.wait_for("Coverage")
    terminal.press("C-z")
    wait_until(lambda: terminal.fact("alternate_on") == "0", "the screen to be given back")
    terminal.press("fg", "Enter")
    terminal.wait_for("Coverage")
    terminal.press("?")
    terminal.wait_for("counting goes on")


def test_in_the_background_it_watches_on_and_can_be_ended(server, terminal):
    terminal.start([server])
    terminal.wait_for("Coverage")
    terminal.press("C-z")
    terminal.wait_for("Stopped")
    terminal.press("bg", "Enter")
    with Load(server, [("GET", "meanwhile")], 100):  # sampling resumes a moment after `bg`
        terminal.wait_for_report("meanwhile")
    terminal.assert_restored()
    terminal.press("kill %1", "Enter")
    terminal.wait_for_exit()
    terminal.assert_restored()


def test_a_terminal_that_stops_reading_holds_up_nothing(server, terminal):
    terminal.start([server])
    terminal.wait_for("Coverage")
    termios.tcflow(terminal.device, termios.TCOOFF)
    with Load(server, [("GET", "first")], 5000):
        terminal.wait_for_report('"hot": true')  # being hot, it has been logged too
    server.call("GET", "afterwards")
    terminal.wait_for_report("afterwards")
    assert "first" not in terminal.screen
    os.kill(terminal.pid, signal.SIGTERM)
    terminal.wait_for_exit()
    assert termios.tcgetattr(terminal.device) == terminal.original_modes


@pytest.mark.parametrize("environment", ["TERM=dumb", "unset TERM;"])
def test_a_plain_terminal_gets_log_lines(server, terminal, environment):
    terminal.start([server], environment=environment)
    terminal.wait_for("set TERM=xterm", "watching")
    terminal.press("C-c")
    terminal.assert_status(0)
    terminal.assert_restored()


def test_a_redirected_log_is_written_as_usual(server, terminal):
    terminal.start([server], redirection="2>log")
    terminal.wait_for("Coverage")
    assert "watching" in (terminal.folder / "log").read_text()


def test_a_timed_run_shows_progress_and_erases_it(server, terminal):
    terminal.start([server], "--duration", "1h")
    terminal.wait_for("watching", "of 3600 s")
    os.kill(terminal.pid, signal.SIGINT)
    terminal.wait_for(f"Server {server.port}", without=["of 3600 s"])
