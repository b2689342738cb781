"""Private Redis and Valkey servers, on loopback and a Unix socket."""

import random
import socket
import subprocess
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path

from support.host import PATIENCE, ROOT, free_port, wait_until
from support.resp import Connection, Error

PROGRAMS = {
    "debian": ROOT / "build/tools/redis-server",
    "redis-6.2": ROOT / "build/servers/redis-6.2/bin/redis-server",
    "redis-8.8": ROOT / "build/servers/redis-8.8/bin/redis-server",
    "valkey-9.1": ROOT / "build/servers/valkey-9.1/bin/valkey-server",
}


def spare_ports(count):
    """Free ports, each with a free one 10,000 higher, that no outgoing connection can take."""

    def is_free(port):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return True

    candidates = random.sample(range(12_000, 22_000), 10_000)
    free = (port for port in candidates if is_free(port) and is_free(port + 10_000))
    return list(islice(free, count))


class Server:
    def __init__(self, *options, flavour="debian", port=None, prefix=(), program=None):
        """`prefix` is a command that runs the server; `program` replaces the flavour's."""
        self.flavour = flavour
        self.port = port or free_port()
        # Not pytest's folder: a socket's path has to be short.
        self._folder = tempfile.TemporaryDirectory(prefix="hotkeyd-test-")
        self.folder = Path(self._folder.name)
        self.unix_socket = self.folder / "socket"
        self._connections = []
        command = [
            *prefix,
            program or PROGRAMS[flavour],
            "--port",
            self.port,
            "--bind",
            "127.0.0.1",
        ]
        command += ["--unixsocket", self.unix_socket, "--dir", self.folder, "--save", ""]
        with open(self.folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                [str(word) for word in [*command, *options]], stdout=log, stderr=log
            )
        self.pid = self.process.pid
        try:
            self._control = wait_until(self._try_connecting, f"{flavour} to listen")
            self.settle()
        except BaseException:
            self.stop()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def _try_connecting(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return self.connect(self.unix_socket)
        except OSError:
            return None

    def connect(self, address=None, source=None):
        """A new connection, by default over 127.0.0.1. It is closed with the server.

        Another loopback address as `source` needs `--protected-mode no`.
        """
        self._connections.append(Connection(address or ("127.0.0.1", self.port), source))
        return self._connections[-1]

    def call(self, *words):
        """Runs a command that must succeed, over a Unix connection as old as the server."""
        reply = self._control.call(*words)
        assert not isinstance(reply, Error), reply
        return reply

    def settle(self):
        """Returns after a turn of the event loop, so what was sent before has had its read."""
        self._control.call("PING")

    def run_tool(self, name, *options, stdin=b""):
        """Runs the redis-cli or redis-benchmark that came with this server against it."""
        command = [PROGRAMS[self.flavour].with_name(name), "-h", "127.0.0.1", "-p", self.port]
        run = subprocess.run(
            [str(word) for word in [*command, *options]],
            input=stdin,
            capture_output=True,
            timeout=PATIENCE,
        )
        assert run.returncode == 0, run.stdout + run.stderr

    def info(self, section):
        lines = self.call("INFO", section).decode().splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)

    def command_calls(self):
        """Calls by command, from INFO commandstats, with subcommands under their first word."""
        calls = {}
        for field, figures in self.info("commandstats").items():
            name = field.removeprefix("cmdstat_").split("|")[0]
            figures = dict(figure.split("=") for figure in figures.split(","))
            calls[name] = calls.get(name, 0) + int(figures["calls"])
            calls[name] += int(figures["rejected_calls"])
        return calls

    def stop(self):
        for connection in self._connections:
            connection.close()
        self.process.kill()
        self.process.wait()
        self._folder.cleanup()
