"""How near hotkeyd's CPU shares are to the server's own, and how soon it learns the layout."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from threading import Event

from support.agent import Agent, Report
from support.host import wait_until
from support.resp import encode
from support.server import PROGRAMS, Server

WINDOW_SECONDS = 10  # the default of --window
IO_THREADS = {"debian": 1, "redis-6.2": 1, "redis-8.8": 2, "valkey-9.1": 2}
LEARNING_BUSY, LEARNING_RUNS, LEARNING_LIMIT_SECONDS = 0.2, 3, 5
LEARNT = "client at"  # in the debug log
# INFO has a script's inner command in the script's row and in its own, and hotkeyd in the first.
INNER_COMMAND = "hget"
SCRIPT = "for _ = 1, 300 do redis.call('HGET', KEYS[1], 'field') end"
MIX = [("LPOS", "queue", "absent"), ("KEYS", "absent:*"), ("EVAL", SCRIPT, 1, "profile")]
MIX += [("GET", "user:0")] * 90


@dataclass
class Window:
    """hotkeyd's report, and other shares of a core over the same time."""

    report: Report
    by_info: dict
    by_hotkeys: dict
    waiting: float

    def compare_commands(self, names):
        return self._compare(names, self.report.server["command_cpu"], self.by_info)

    def compare_keys(self, names):
        ours = {key: row["cpu_share"] for key, row in self.report.keys.items()}
        return self._compare(names, ours, self.by_hotkeys)

    def _compare(self, names, ours, theirs):
        pairs = [(100 * ours.get(name, 0), 100 * theirs.get(name, 0)) for name in names]
        worst = max(abs(our - their) for our, their in pairs)
        cells = [f"{our:.1f} ({their:.1f})" for our, their in pairs]
        return [*cells, f"{worst:.1f}", f"{100 * self.waiting:.1f}"]


def fill(server):
    for first in range(0, 100_000, 1000):
        server.call("RPUSH", "queue", *(f"job-{first + n}" for n in range(1000)))
    server.call("MSET", *(word for n in range(20_000) for word in (f"user:{n}", "value")))
    server.call("HSET", "profile", "field", "value")


@contextmanager
def repeating(action):
    stopping = Event()

    def run():
        while not stopping.is_set():
            action()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run)
        try:
            yield
        finally:
            stopping.set()
        running.result()


def mixed_load(server):
    client, batch = server.connect(), b"".join(encode(*words) for words in MIX)
    return repeating(lambda: client.exchange(batch, len(MIX)))


@contextmanager
def cheap_load(server):
    command = [PROGRAMS["debian"].with_name("redis-benchmark"), "-h", "127.0.0.1"]
    command += ["-p", str(server.port), *"-c 10 -P 32 -r 20000 -n 2000000000".split()]
    loads = [
        subprocess.Popen([*command, "-t", test], stdout=subprocess.DEVNULL)
        for test in ("set", "get")
    ]
    try:
        yield
        assert all(load.poll() is None for load in loads), "redis-benchmark ended early"
    finally:
        for load in loads:
            load.kill()
            load.wait()


def command_seconds(server):
    return {
        field.removeprefix("cmdstat_"): int(figures.split("usec=")[1].split(",")[0]) / 1e6
        for field, figures in server.info("commandstats").items()
    }


def main_thread_seconds(server):
    """How long it has run, and how long it has waited for a core."""
    running, waiting, _ = Path(f"/proc/{server.pid}/schedstat").read_text().split()
    return int(running) / 1e9, int(waiting) / 1e9


def next_report(agent):
    """Returns as the window moves on, so that the server's own figures cover the same time."""
    last = agent.get("/api/v1/report")
    wait_until(lambda: agent.get("/api/v1/report") != last, "the next report")
    return agent.live_report()


def stop_hotkeys(server):
    """Each key's share of a core, from HOTKEYS."""
    server.call("HOTKEYS", "STOP")
    (reply,) = server.call("HOTKEYS", "GET")
    fields = dict(zip(reply[::2], reply[1::2]))
    listed, microseconds = fields[b"by-cpu-time-us"], 1000 * fields[b"collection-duration-ms"]
    return {key.decode(): spent / microseconds for key, spent in zip(listed[::2], listed[1::2])}


def measure(server, load, with_hotkeys=False):
    with load(server), Agent([server], "--log-level", "debug", listen=True) as agent:
        agent.wait_for_log(LEARNT)
        next_report(agent)
        start, before = time.monotonic(), command_seconds(server)
        _, waited_before = main_thread_seconds(server)
        if with_hotkeys:
            server.call("HOTKEYS", "START", "METRICS", 1, "CPU")
        time.sleep(WINDOW_SECONDS - 0.3)
        report = next_report(agent)
        seconds, after = time.monotonic() - start, command_seconds(server)
        _, waited = main_thread_seconds(server)
        by_key = stop_hotkeys(server) if with_hotkeys else {}
    by_command = {name: (after[name] - before.get(name, 0)) / seconds for name in after}
    return Window(report, by_command, by_key, (waited - waited_before) / seconds)


def logged_at(line):
    return datetime.fromisoformat(line.split()[0]).timestamp()


def time_learning(server):
    with Agent([server], "--log-level", "debug", "--duration", "1h") as agent:
        deadline = time.monotonic() + LEARNING_LIMIT_SECONDS
        wait_until(lambda: agent.log_lines(LEARNT) or time.monotonic() > deadline, "the limit")
        if not (lines := agent.log_lines(LEARNT)):
            return f"over {LEARNING_LIMIT_SECONDS}"
        return f"{logged_at(lines[0]) - logged_at(agent.log_lines('watching')[0]):.1f}"


def measure_learning(server):
    client, start, before = server.connect(), time.monotonic(), main_thread_seconds(server)[0]

    def busy():
        return (main_thread_seconds(server)[0] - before) / (time.monotonic() - start)

    def some_gets():
        for _ in range(20):
            client.call("GET", "user:0")
        while busy() > LEARNING_BUSY:
            time.sleep(0.0005)

    with repeating(some_gets):
        times = [time_learning(server) for _ in range(LEARNING_RUNS)]
        return [f"{busy():.0%}", ", ".join(times)]


def name_of(server):
    info = server.info("server")
    product = "valkey" if "valkey_version" in info else "redis"
    return f"{product.title()} {info[f'{product}_version']}"


def print_table(caption, heading, rows):
    rows = [["Server", *heading], ["---"] + ["--:"] * len(heading), *rows]
    print(caption, "", *(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)


def main():
    costly, cheap = ["lpos", "keys", "eval", "get"], ["get", "set"]
    keys = ["queue", "profile", "user:0"]
    mixed_rows, cheap_rows, key_rows, learning_rows = [], [], [], []
    for flavour, threads in IO_THREADS.items():
        with Server("--io-threads", threads, flavour=flavour) as server:
            fill(server)
            name = name_of(server) + (f", `io-threads {threads}`" if threads > 1 else "")
            mixed = measure(server, mixed_load, with_hotkeys=flavour == "redis-8.8")
            inner = f"{100 * mixed.by_info[INNER_COMMAND]:.1f}"
            mixed_rows.append([name, *mixed.compare_commands(costly), inner])
            if mixed.by_hotkeys:
                key_rows.append([name, *mixed.compare_keys(keys)])
            cheap_rows.append([name, *measure(server, cheap_load).compare_commands(cheap)])
        with Server(flavour=flavour) as server:
            server.call("SET", "user:0", "value")
            learning_rows.append([name_of(server), *measure_learning(server)])

    def heading(names):
        return [*(f"`{name}`" for name in names), "Worst gap, in points", "Waiting"]

    shares = f"in percent of a core over {WINDOW_SECONDS} s, by hotkeyd"
    print_table(
        f"A mix, {shares} (and by `INFO commandstats`):",
        [*heading(costly), f"Of `eval`, `{INNER_COMMAND}` by `INFO`"],
        mixed_rows,
    )
    print_table(f"Pipelined, {shares} (and by `INFO commandstats`):", heading(cheap), cheap_rows)
    print_table(f"The mix's keys, {shares} (and by `HOTKEYS`):", heading(keys), key_rows)
    print("Waiting is for a core. The server's own figures count what falls in a command.\n")
    print_table(
        "Learning the layout, under `GET`s without a pipeline:",
        ["Busy", f"Seconds, in {LEARNING_RUNS} runs"],
        learning_rows,
    )


if __name__ == "__main__":
    main()
