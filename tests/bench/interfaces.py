"""How long start-up, HTTP and `hotkeyd history` take, with one server and with a hundred."""

import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from threading import Event

from support.agent import Agent, command_line
from support.host import free_port, wait_until
from support.metrics import series
from support.resp import encode
from support.server import Server, spare_ports
from support.vitals import mebibytes

FLEETS = [1, 100]
HTTP_RUNS, PROCESS_RUNS, IDLE_SECONDS = 9, 3, 3
LOAD_SECONDS, WINDOW_SECONDS = 5, 10
REPEAT_SECONDS = 2
HISTORY_BYTES = 100_000_000  # the default of --history-size
HOT_KEY = "product:0"
# Low thresholds, so that one client can heat a hundred servers.
EASILY_HOT = ("--hot-rate", 50, "--hot-rate-alone", 100)
QUERIES = {
    "history": [],
    "history --since 1h": ["--since", "1h"],
    f"history --key {HOT_KEY}": ["--key", HOT_KEY],
    "history --summary": ["--summary"],
    "history --json": ["--json"],
}


def median_time(action, runs):
    """The median time of `action` as text, and its last result. A slow one runs fewer times."""
    times = []
    while len(times) < runs and sum(times) < REPEAT_SECONDS:
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return f"{1000 * statistics.median(times):,.1f} ms", result


def time_request(agent, path):
    took, body = median_time(lambda: agent.get(path), HTTP_RUNS)
    return f"{took}, {len(body.encode()) / 1000:,.1f} kB"


def start_agent(servers, state):
    ports = [server.port for server in servers]
    return Agent(servers, *EASILY_HOT, "--state-dir", state, listen=True, ports=ports)


def time_start(servers, state):
    ports = [server.port for server in servers]

    def until_watching():
        # Given listen=True, Agent would also wait for the first figures.
        options = ("--state-dir", state, "--listen", f"127.0.0.1:{free_port()}")
        start = time.perf_counter()
        with Agent(servers, *options, ports=ports):
            return time.perf_counter() - start

    return f"{1000 * statistics.median(until_watching() for _ in range(PROCESS_RUNS)):,.0f} ms"


@contextmanager
def load(servers):
    """Each second, every server gets 200 reads of its hot key and 200 spread over 1,000 others."""
    stopping = Event()
    clients = [server.connect() for server in servers]
    batches = [
        b"".join(encode("GET", HOT_KEY) + encode("GET", f"user:{at + n}") for n in range(40))
        for at in range(0, 1000, 40)
    ]

    def run():
        start, step = time.monotonic(), 0
        while not stopping.wait(start + step / 5 - time.monotonic()):
            for client in clients:
                client.exchange(batches[step % len(batches)], 80)
            step += 1

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        try:
            yield
        finally:
            stopping.set()
        running.result()


def idle_cpu(pid):
    """The median share of a core over single seconds."""
    clock = ~pid << 3 | 2  # what clock_getcpuclockid gives, which Python lacks

    def one_second():
        before = time.clock_gettime(clock)
        time.sleep(1)
        return time.clock_gettime(clock) - before

    return statistics.median(one_second() for _ in range(IDLE_SECONDS))


def measure_fleet(servers, state):
    figures = {"Start to watching all (in steps of 20 ms)": time_start(servers, state)}
    with start_agent(servers, state) as agent:
        with load(servers):
            time.sleep(LOAD_SECONDS)
            wait_until(
                lambda: len({it["server"] for it, _ in hot_series(agent)}) == len(servers),
                "a hot key on every server",
            )
        window_empty = time.monotonic() + WINDOW_SECONDS + 1
        # The window still holds the load, which no longer competes with the timing.
        paths = ["/metrics", "/api/v1/report", "/", "/api/v1/servers"]
        paths += [f"/api/v1/server?name={servers[0].port}", "/api/v1/history"]
        for path in paths:
            figures[f"`{path.split('?')[0]}`"] = time_request(agent, path)
        agent.wait_for_log("cooled", HOT_KEY, times=len(servers))
        time.sleep(max(0, window_empty - time.monotonic()))
        figures["Idle CPU, of a core"] = f"{idle_cpu(agent.pid):.2%}"
        figures["Idle RSS"] = f"{mebibytes(agent.pid, 'VmRSS'):.1f} MiB"
        figures["Peak RSS"] = f"{mebibytes(agent.pid, 'VmHWM'):.1f} MiB"
        agent.finish()
    return figures


def hot_series(agent):
    return series(agent.get("/metrics"), "redis_hotkey_hot")


def fill_history(state):
    """Puts older copies of a recorded spell, over 5,000 keys, in the file until it is full."""
    path = state / "history.db"
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")
        (first,) = database.execute("SELECT min(id) FROM spells").fetchone()
        # A spell takes over 200 bytes, so steps of 5 s from here stay within the age bound.
        step = -HISTORY_BYTES // 200
        while path.stat().st_size < 0.99 * HISTORY_BYTES:
            database.executescript(
                f"""BEGIN;
                WITH RECURSIVE steps (n) AS
                  (SELECT {step} UNION ALL SELECT n + 1 FROM steps WHERE n < {step + 2499})
                INSERT INTO spells SELECT id + n, server, pid, CAST(name AS BLOB), length(name),
                  -n % 5000, start + n * 5000, last_seen + n * 5000, 1, peak_qps,
                  peak_bytes_per_second, reasons, advice
                FROM (SELECT n, 'product:' || (-n % 5000) AS name FROM steps), spells
                WHERE id = {first};
                INSERT INTO clients SELECT id, '10.0.0.7', 1 FROM spells
                WHERE id BETWEEN {first + step} AND {first + step + 2499};
                COMMIT"""
            )
            step += 2500


def ask_history(state, options):
    """Runs `hotkeyd history`, and returns its peak RSS in MiB and the size of its output."""
    with tempfile.TemporaryFile() as output:
        command = command_line("history", "--state-dir", state, *options)
        process = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, command
        return usage.ru_maxrss / 1024, output.tell()


def measure_history(server, state):
    path = state / "history.db"
    with closing(sqlite3.connect(path)) as database:
        (count,) = database.execute("SELECT count(*) FROM spells").fetchone()
    figures = {"Size": f"{count:,} spells, {path.stat().st_size / 1e6:.2f} MB"}
    for name, options in QUERIES.items():
        took, (peak, size) = median_time(lambda: ask_history(state, options), PROCESS_RUNS)
        # A child's peak starts from its parent's, so only a higher one is its own.
        memory = f", RSS {peak:,.0f} MiB" if peak > mebibytes("self", "VmHWM") + 1 else ""
        figures[f"`{name}`"] = f"{took}, {size / 1000:,.1f} kB{memory}"
    with start_agent([server], state) as agent:
        figures["`/api/v1/history`"] = time_request(agent, "/api/v1/history")
    return figures


def print_table(columns):
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    for name in next(iter(columns.values())):
        rows.append([name, *(figures[name] for figures in columns.values())])
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def main():
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hotkeyd-bench-")))
        servers, fleets = [], {}
        for size in FLEETS:
            ports = spare_ports(size - len(servers))
            servers += [cleanup.enter_context(Server(port=port)) for port in ports]
            state = folder / str(size)
            fleets[f"{size} server{'s' * (size > 1)}"] = measure_fleet(servers, state)
        print_table(fleets)
        small = measure_history(servers[0], state)
        fill_history(state)
        print_table({"Small history": small, "Full history": measure_history(servers[0], state)})


if __name__ == "__main__":
    main()
