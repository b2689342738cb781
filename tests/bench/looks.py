"""How soon a quiet server's hot key is found beside a saturated neighbour."""

import statistics
import time

from support.agent import Agent
from support.load import Load, saturated
from support.server import Server

RUNS = 5
LIMIT_SECONDS = 20
LOADS = {"small": (b"v", 8000), "large": (b"v" * 4_000_000, 10)}  # the value, and reads a second


def seconds_until_hot(server, hook, key, rate):
    with Agent([server], "--hook", hook) as agent:
        time.sleep(1.5)  # by then it is in looks
        with Load(server, [("GET", key)], rate):
            started = time.monotonic()
            while not agent.log_lines(key, "is hot") and time.monotonic() < started + LIMIT_SECONDS:
                time.sleep(0.02)
            return time.monotonic() - started


def main():
    print(f"| Hook | Value | Reads a second | Seconds to `hot`, median of {RUNS} | Worst |")
    print("|---|--:|--:|--:|--:|")
    with Server() as neighbour, Server() as server, saturated(neighbour, "GET", "elsewhere"):
        for hook in ("socket", "syscall"):
            for key, (value, rate) in LOADS.items():
                server.call("SET", key, value)
                runs = [seconds_until_hot(server, hook, key, rate) for _ in range(RUNS)]
                figures = f"{statistics.median(runs):.1f} | {max(runs):.1f}"
                print(f"| `{hook}` | {len(value):,} B | {rate:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
