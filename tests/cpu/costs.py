"""Loads that cost a server CPU, and ways to read what they were charged to."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from support.host import wait_until
from support.resp import Error, encode

# The threshold is low, since a loaded machine may not spare a server a fifth of a core.
SENSITIVE_RUN = ("--duration", "1h", "--json", "--hot-cpu", 0.05, "--log-level", "debug")
SPIN = "local n = 0 for i = 1, tonumber(ARGV[1]) do n = n + i end return 1"
# For ARGV[1] milliseconds by the clock.
HOLD = """
local function now() local time = redis.call('TIME') return time[1] * 1e3 + time[2] / 1e3 end
local stop = now() + ARGV[1]
while now() < stop do for i = 1, 1e5 do end end"""


class Repeat:
    """Calls `step` over and over for the length of a `with` block."""

    def __init__(self, step, pause=0):
        self._step, self._pause = step, pause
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
        while not self._stopping.wait(self._pause):
            self._step()


def errors_in(reply):
    if isinstance(reply, list):
        return [error for part in reply for error in errors_in(part)]
    return [reply] if isinstance(reply, Error) else []


def looping(connection, *commands, pause=0):
    """Sends the commands in one write, again and again. They must succeed."""
    data = b"".join(encode(*words) for words in commands)

    def step():
        assert errors_in(connection.exchange(data, len(commands))) == []

    return Repeat(step, pause)


def for_each(server, count, arguments):
    """Calls a command with these Lua arguments for each `i` up to `count`."""
    server.call("EVAL", f"for i = 1, {count} do redis.call({arguments}) end", 0)


def walk(server, key="inbox"):
    """Makes a long list, and returns a command that takes about a millisecond over it."""
    server.call("RPUSH", key, *(f"message-{number}" for number in range(50_000)))
    return "LPOS", key, "absent"


def wait_for(agent, condition, what):
    """Returns the server's entry in the first report where `condition` holds for it."""
    entries = []

    def reached():
        time.sleep(0.05)
        entries[:] = [agent.live_report().server]
        return condition(entries[0])

    try:
        wait_until(reached, what)
    finally:
        print(entries)  # pytest shows it if the test failed
    return entries[0]


def named(entry):
    return [(row["kind"], row["name"]) for row in entry["findings"]]


def wait_for_finding(agent, kind, name=None):
    def matches(entry):
        rows = [row for row in entry["findings"] if row["kind"] == kind]
        return [row for row in rows if name in (None, row["name"])]

    return matches(wait_for(agent, matches, f"a finding of the {kind} {name}"))[0]


def seconds_in(entry, part):
    return entry["cpu_parts"][part] * entry["seconds"]


def share_of(entry, part):
    return entry["cpu_parts"][part] / sum(entry["cpu_parts"].values())


def wait_for_part(agent, part, seconds):
    return wait_for(agent, lambda entry: seconds_in(entry, part) >= seconds, f"CPU in {part}")


def key_cpu(entry, key):
    return sum(row.get("cpu_share", 0) for row in entry["keys"] if row["key"] == key)


def wait_until_charged(agent, key):
    """Until the key has most of the CPU that commands took."""

    def charged(entry):
        most = entry["cpu_parts"]["commands"] / 2
        return seconds_in(entry, "commands") > 0.2 and key_cpu(entry, key) > most

    return wait_for(agent, charged, f"{key} to be charged")
