"""A long run of hotkeyd as a service, to show that it leaks nothing and changes no answer.

PYTHONPATH=tests /usr/bin/python3 tests/soak/soak.py [--minutes 20] [--hook KIND]
It needs root and bpftool.
"""

import argparse
import json
import math
import signal
import statistics
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Event, Lock

from traffic import KEYS_PER_BATCH, Traffic

from support.agent import Agent
from support.host import PATIENCE, wait_until
from support.server import Server, spare_ports
from support.vitals import MOST_MEBIBYTES, Maps, handles, mebibytes

KEYS_PER_MINUTE = 5_000_000
MINUTES_PER_LIFE = 2
DRIFT_MIB = 1
ROWS = 10
MUST_EMPTY = ["connections", "older_sockets", "followed_counts"]


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


class Soak:
    def __init__(self, agent, port, minutes):
        self.agent, self.port, self.seconds = agent, port, minutes * 60
        self.lives = max(2, round(minutes / MINUTES_PER_LIFE))
        self.keys_wanted = math.ceil(minutes * KEYS_PER_MINUTE)
        self.maps = Maps(agent.pid)
        self.traffic, self.resident, self.handles_after_life = [], [], []
        self.http_requests = 0
        self._scraping, self._stopping = Lock(), Event()
        self._start = time.monotonic()
        self._rows = 0

    def total(self, figure):
        return sum(getattr(traffic, figure) for traffic in self.traffic)

    def run(self):
        columns = ["Seconds", "Server", "Distinct keys", "RSS, MiB", "Descriptors", "Threads"]
        columns += [f"`{name}`" for name in self.maps.entries()]
        print_row(*columns)
        print_row(*["---"] * len(columns))
        with ThreadPoolExecutor(8) as pool:
            try:
                scraper = pool.submit(self._scrape)
                for life in range(1, self.lives + 1):
                    self._live(life, pool, scraper)
            finally:
                self._stopping.set()
        scraper.result()
        wait_until(lambda: self.agent.metric("hotkeyd_servers") == 0, "the exit to be noticed")
        with suppress(AssertionError):  # what is left is named among the faults
            wait_until(lambda: not self._leftovers(), "empty maps", timeout=10)
        self._print_vitals("gone")

    def _scrape(self):
        while not self._stopping.wait(0.2):
            with self._scraping:
                assert "hotkeyd_build_info" in self.agent.get("/metrics")
                assert "<html" in self.agent.get("/")
                labels = json.loads(self.agent.get("/api/v1/servers"))["servers"]
                paths = ["report", "history", *(f"server?name={it['server']}" for it in labels)]
                for path in paths:
                    json.loads(self.agent.get(f"/api/v1/{path}"))
                self.http_requests += 3 + len(paths)

    def _live(self, life, pool, scraper):
        """One server, from its start to its end: by turns a shutdown and a crash."""
        with Server(port=self.port) as server:
            self.agent.wait_for_log("watching", f"(pid {server.pid})")
            batches = math.ceil(self.keys_wanted / self.lives / KEYS_PER_BATCH)
            traffic = Traffic(server, life, self.seconds / self.lives, batches, self._stopping)
            self.traffic.append(traffic)
            clients = [pool.submit(client) for client in traffic.clients]
            while not all(client.done() for client in clients):
                wait(clients, timeout=1, return_when=FIRST_EXCEPTION)
                assert server.process.poll() is None, (
                    "Redis died unasked:\n" + (server.folder / "log").read_text()
                )
                assert self.agent.process.poll() is None, f"hotkeyd ended:\n{self.agent.log}"
                for task in [*clients, scraper]:
                    if task.done():
                        task.result()
                self.resident.append(mebibytes(self.agent.pid, "VmRSS"))
                if time.monotonic() - self._start >= self.seconds * (self._rows + 0.5) / ROWS:
                    self._print_vitals(life)
            self.handles_after_life.append(self._handles(seconds=3))
            ending, status = (signal.SIGTERM, 0) if life % 2 else (signal.SIGKILL, -signal.SIGKILL)
            server.process.send_signal(ending)
            assert server.process.wait(PATIENCE) == status, (server.folder / "log").read_text()

    def _handles(self, seconds=0.2):
        with self._scraping:  # a request holds a descriptor
            return handles(self.agent.pid, seconds)

    def _print_vitals(self, server):
        self._rows += 1
        print_row(
            round(time.monotonic() - self._start),
            server,
            f"{self.total('distinct_keys'):,}",
            f"{mebibytes(self.agent.pid, 'VmRSS'):.1f}",
            *self._handles(),
            *self.maps.entries().values(),
        )

    def _leftovers(self):
        entries = self.maps.entries()
        return {name: entries[name] for name in MUST_EMPTY if entries[name]}

    def findings(self):
        """Pairs of whether a demand is met, and what was seen."""
        keys = self.total("distinct_keys")
        yield keys >= self.keys_wanted, f"{keys:,} distinct keys, of {self.keys_wanted:,} wanted"

        peak = mebibytes(self.agent.pid, "VmHWM")
        yield peak < MOST_MEBIBYTES, f"peak RSS {peak:.1f} MiB; it must be under {MOST_MEBIBYTES}"

        quarter = len(self.resident) // 4
        second = statistics.median(self.resident[quarter : 2 * quarter])
        last = statistics.median(self.resident[-quarter:])
        yield abs(last - second) <= DRIFT_MIB, (
            f"median RSS {second:.2f} MiB in the second quarter and {last:.2f} in the last; "
            f"they must be within {DRIFT_MIB}"
        )

        warm, final = self.handles_after_life[0], self.handles_after_life[-1]
        for name, before, after in zip(warm._fields, warm, final):
            yield before == after, f"{before} {name} after the first server, {after} after the last"

        left = self._leftovers()
        yield not left, f"left in the maps with no server: {left or 'nothing'}"

        planted = [key for traffic in self.traffic for key in traffic.planted]
        log = self.agent.log
        missed = [key for key in planted if f'key "{key}" is hot' not in log]
        yield bool(planted) and not missed, (
            f"{len(planted)} hot keys planted; not logged as hot: {', '.join(missed) or 'none'}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--hook", choices=["auto", "socket", "syscall"], default="auto")
    options = parser.parse_args()
    if not 0.5 <= options.minutes <= 10_000:
        parser.error("--minutes must be from 0.5, which fits a hot spell for each server, to 10000")

    (port,) = spare_ports(1)
    with Agent([], "--hook", options.hook, listen=True, ports=[port]) as agent:
        soak = Soak(agent, port, options.minutes)
        soak.run()
        findings = list(soak.findings())
        agent.finish(signal.SIGTERM)
    print(
        f"\n{soak.lives} servers, {soak.total('connections'):,} short connections, "
        f"{soak.total('saves')} background saves, {soak.total('checks'):,} writes read back and "
        f"{soak.http_requests:,} HTTP requests. Every answer from Redis was right.\n"
    )
    for met, seen in findings:
        print(f"- {'ok' if met else 'FAILED'}: {seen}")
    if faults := [seen for met, seen in findings if not met]:
        raise SystemExit("The soak failed: " + "; ".join(faults))


if __name__ == "__main__":
    try:
        main()
    except (AssertionError, OSError) as error:
        raise SystemExit(f"The soak failed: {type(error).__name__}: {error}")
