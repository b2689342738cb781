"""Steady load in the background."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from threading import Event

from support.resp import encode
from support.server import PROGRAMS

LARGEST_BATCH = 1000


class Load:
    """Repeats `commands` at `rate` commands a second for the length of a `with` block.

    The schedule is fixed at the start, so time lost on a busy machine is made up afterwards.
    """

    def __init__(self, server, commands, rate, source=None):
        self.sent = 0
        self.connection = server.connect(source=source)
        self._requests = cycle([encode(*words) for words in commands])
        self._rate = rate
        self._stopping = Event()
        self._pool = ThreadPoolExecutor(1)

    def __enter__(self):
        self._running = self._pool.submit(self._run)
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._pool.shutdown()
        self._running.result()

    def _run(self):
        start = time.monotonic()
        while not self._stopping.is_set():
            due = int((time.monotonic() - start) * self._rate) - self.sent
            batch = min(due, LARGEST_BATCH)
            self.connection.exchange(b"".join(islice(self._requests, batch)), batch)
            self.sent += batch
            if batch == due:
                self._stopping.wait(0.005)


class Batches(Load):
    """Sends each second's commands in one write, and nothing in between."""

    def _run(self):
        start = time.monotonic()
        while not self._stopping.wait(start + self.sent / self._rate - time.monotonic()):
            self.connection.exchange(b"".join(islice(self._requests, self._rate)), self._rate)
            self.sent += self._rate


@contextmanager
def saturated(server, *options):
    """Runs redis-benchmark with `options` for the length of a `with` block."""
    program = PROGRAMS["debian"].with_name("redis-benchmark")
    words = [program, "-h", "127.0.0.1", "-p", server.port, "-q", "-n", 2 * 10**9, *options]
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.DEVNULL) as benchmark:
        try:
            time.sleep(0.2)
            yield
            assert benchmark.poll() is None
        finally:
            benchmark.kill()
