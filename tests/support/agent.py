"""hotkeyd as a process, seen only through what a user sees."""

import http.client
import json
import signal
import subprocess
import tempfile
from pathlib import Path

from support.host import HOTKEYD, PATIENCE, free_port, wait_until
from support.metrics import series


def command_line(*options, prefix=()):
    return [str(word) for word in [*prefix, HOTKEYD, *options]]


def with_state_dir(options, folder):
    """No test may touch this machine's own history."""
    return options if "--state-dir" in options else (*options, "--state-dir", folder)


def run_to_end(*options, prefix=()):
    with tempfile.TemporaryDirectory(prefix="hotkeyd-test-") as folder:
        command = command_line(*with_state_dir(options, folder), prefix=prefix)
        return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


class Agent:
    def __init__(self, servers, *options, listen=False, ports=(), prefix=()):
        """Starts hotkeyd on `servers` and returns once it is counting their traffic.

        Given `ports`, it has to discover them there. `prefix` is a command that execs it.
        """
        self.servers = list(servers)
        assert self.servers or ports, "it would watch every server on this machine"
        for port in ports:
            options += ("--port", port)
        for server in [] if ports else self.servers:
            options += ("--pid", server.pid)
        if listen:
            self.port = free_port()
            options += ("--listen", f"127.0.0.1:{self.port}")
        self._folder = tempfile.TemporaryDirectory(prefix="hotkeyd-test-")
        self.folder = Path(self._folder.name)
        options = with_state_dir(options, self.folder / "state")
        with open(self.folder / "out", "wb") as out, open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                command_line(*options, prefix=prefix),
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
            )
        self.pid = self.process.pid
        try:
            if self.servers:
                self.wait_for_log("watching", times=len(self.servers))
            if listen:
                wait_until(self._is_healthy, "the first figures")
        except BaseException:
            self.kill()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def _is_healthy(self):
        assert self.process.poll() is None, f"hotkeyd ended early:\n{self.log}"
        try:
            return self.request("/healthz")[0] == 200
        except ConnectionRefusedError:
            return False

    @property
    def output(self):
        return (self.folder / "out").read_bytes().decode()

    @property
    def log(self):
        return (self.folder / "log").read_bytes().decode()

    def log_lines(self, *words):
        return [line for line in self.log.splitlines() if all(word in line for word in words)]

    def wait_for_log(self, *words, times=1):
        def logged():
            running = self.process.poll() is None
            lines = self.log_lines(*words)
            assert running or len(lines) >= times, f"hotkeyd ended early:\n{self.log}"
            return len(lines) >= times and lines

        return wait_until(logged, f"a log line with {words}")

    def request(self, path, method="GET"):
        """The status, content type and body of an HTTP answer."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request(method, path)
            answer = connection.getresponse()
            return answer.status, answer.getheader("Content-Type"), answer.read().decode()
        finally:
            connection.close()

    def get(self, path):
        status, _, body = self.request(path)
        assert status == 200, body
        return body

    def metric(self, name):
        """The value of a metric that has one series."""
        ((_, value),) = series(self.get("/metrics"), name)
        return value

    def live_report(self):
        return Report(self.get("/api/v1/report"))

    def finish(self, how=signal.SIGINT):
        """Ends the run, which must succeed, and returns its standard output."""
        for server in self.servers:
            # A hook runs after its system call's work, so a client can be ahead of it.
            if server.process.poll() is None:
                server.settle()
        self.process.send_signal(how)
        assert self.process.wait(PATIENCE) == 0, self.log
        return self.output

    def report(self):
        return Report(self.finish())

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()


class Report:
    """A JSON report. The shortcuts are for a report of one server."""

    def __init__(self, text):
        self.json = json.loads(text)

    def of(self, server):
        (entry,) = [entry for entry in self.json["servers"] if entry["pid"] == server.pid]
        return entry

    @property
    def server(self):
        (entry,) = self.json["servers"]
        return entry

    @property
    def keys(self):
        rows = {row["key"]: row for row in self.server["keys"]}
        assert len(rows) == len(self.server["keys"]), "two keys are shown under one name"
        return rows

    @property
    def counts(self):
        return {name: row["count"] for name, row in self.keys.items()}

    @property
    def commands(self):
        return self.server["command_mix"]

    @property
    def coverage(self):
        return self.server["coverage"]

    def assert_complete(self):
        for entry in self.json["servers"]:
            coverage = entry["coverage"]
            assert coverage["sample_ratio"] == 1, coverage
            assert coverage["lost_samples"] == 0, coverage
            assert coverage["unparsed_bytes"] == 0, coverage
