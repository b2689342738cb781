"""CPU figures agree with the server's and the kernel's own accounts."""

from pathlib import Path
from random import Random

import pytest
from costs import SPIN, for_each, key_cpu, looping, wait_for_part, wait_until_charged, walk


def microseconds_by_command(server):
    return {
        field.removeprefix("cmdstat_"): int(figures.split(",")[1].removeprefix("usec="))
        for field, figures in server.info("commandstats").items()
    }


def main_thread_seconds(server):
    return int(Path(f"/proc/{server.pid}/schedstat").read_text().split()[0]) / 1e9


def shares(amounts, names):
    return {name: amounts.get(name, 0) / sum(amounts.values()) for name in names}


def test_shares_agree_with_commandstats(flavour, start_server, sample):
    # The server times commands by the clock, which also runs while it waits for a core.
    server = start_server(prefix=["nice", "-n", "-20"])
    for_each(server, 10_000, "'SET', 'user:' .. i, 1")
    commands = [walk(server), ("KEYS", "x*"), ("EVAL", SPIN, 0, 30_000), *[("GET", "k")] * 30]
    # On a crowded machine the server gets its core at a tick, so a short cycle is in step with it.
    commands = Random(1).sample(commands * 40, 40 * len(commands))
    server.call("CONFIG", "RESETSTAT")
    agent = sample(server)
    before = main_thread_seconds(server)
    with looping(server.connect(), *commands):
        wait_for_part(agent, "commands", 1.5)
    entry = agent.report().server
    names = ["lpos", "keys", "eval", "get"]
    truth = shares(microseconds_by_command(server), names)
    assert shares(entry["command_cpu"], names) == pytest.approx(truth, abs=0.2)
    assert key_cpu(entry, "inbox") == pytest.approx(entry["command_cpu"]["lpos"], rel=0.05)
    parts = sum(entry["cpu_parts"].values()) * entry["seconds"]
    assert parts == pytest.approx(main_thread_seconds(server) - before, rel=0.1)


def test_a_key_is_charged_within_a_transaction_and_with_io_threads(flavour, start_server, sample):
    server = start_server("--io-threads", 2, "--io-threads-do-reads", "yes")
    commands = [["MULTI"], ("SET", "before", 1), *[walk(server)] * 20, ("GET", "z"), ["EXEC"]]
    agent = sample(server)
    with looping(server.connect(), *commands):
        entry = wait_until_charged(agent, "inbox")
    assert list(entry["client_cpu"]) == ["127.0.0.1"]
