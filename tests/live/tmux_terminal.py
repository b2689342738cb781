"""A shell in a terminal of its own, driven through a private tmux server."""

import os
import shlex
import subprocess
import termios
from pathlib import Path
from urllib.request import urlopen

from support.agent import command_line
from support.host import PATIENCE, free_port, wait_until

PROMPT = "ready>"


class Terminal:
    def __init__(self, folder):
        self.folder = folder
        shell = f"env -i TERM=screen-256color PS1='{PROMPT}' HISTFILE= /bin/bash --norc --noediting"
        self.tmux("new-session", "-d", "-x", 80, "-y", 24, "-c", folder, shell)
        self.wait_for(PROMPT)
        self.device = os.open(self.fact("pane_tty"), os.O_RDWR | os.O_NOCTTY)
        self.original_modes = termios.tcgetattr(self.device)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.screen)  # pytest shows it if the test failed
        os.close(self.device)
        self.tmux("kill-server")

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self.folder / "tmux", *map(str, words)]
        return subprocess.check_output(command, encoding="utf-8", timeout=PATIENCE)

    def fact(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def start(self, servers, *options, environment="", redirection="", in_script=False):
        self.port = free_port()
        options += ("--listen", f"127.0.0.1:{self.port}", "--state-dir", self.folder / "state")
        for server in servers:
            options += ("--pid", server.pid)
        assert "--pid" in options or "--port" in options, "it would watch every server"
        script = f"echo $$ >pid; {environment} exec {shlex.join(command_line(*options))}"
        (self.folder / "start").write_text(f"ulimit -c 0; {script} {redirection}\n")
        self.press("sh -c 'sh start; true'" if in_script else "sh start", "Enter")

    @property
    def pid(self):
        return int((self.folder / "pid").read_text())

    def wait_for_exit(self):
        wait_until(lambda: not Path(f"/proc/{self.pid}").exists(), "hotkeyd to exit")

    def wait_for_report(self, text):
        def counted():
            with urlopen(f"http://127.0.0.1:{self.port}/api/v1/report", timeout=PATIENCE) as answer:
                return text in answer.read().decode()

        wait_until(counted, f"{text} in the report")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    @property
    def styled_screen(self):
        return self.tmux("capture-pane", "-p", "-e")

    def wait_for(self, *texts, without=()):
        def showing():
            screen = self.screen
            wanted = all(text in screen for text in texts)
            return wanted and not any(text in screen for text in without) and screen

        return wait_until(showing, f"a screen with {texts} and without {without}")

    def assert_restored(self):
        self.wait_for(PROMPT, without=["Quit"])
        assert (self.fact("alternate_on"), self.fact("cursor_flag")) == ("0", "1")
        assert termios.tcgetattr(self.device) == self.original_modes

    def assert_status(self, status):
        self.wait_for_exit()
        self.press("echo status=$?.", "Enter")
        self.wait_for(f"status={status}.")
