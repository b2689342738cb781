"""The sampler reads a server's memory, and still no value, password or script leaves the kernel.

HOTKEYD_MARKED_SECONDS sets how long each server is put under load.
"""

import os
import time

from costs import Repeat, wait_for
from marked import MARK, SHORT, one_round, writable_memory

from support.host import paused

SECONDS = float(os.environ.get("HOTKEYD_MARKED_SECONDS", 2))


def assert_unmarked(data):
    at = data.lower().find(MARK.lower().encode())
    assert at < 0, data[max(at - 400, 0) :][:600]  # noqa: E203


def test_no_mark_in_any_output_or_in_memory(flavour, start_server, start_agent):
    server = start_server("--appendonly", "yes", "--appendfsync", "no")
    other = start_server()
    other.call("CONFIG", "SET", "requirepass", SHORT)
    step = one_round(server, other)
    options = ("--reveal-keys", "--top", 1000, "--hot-cpu", 0.01, "--log-level", "debug")
    agent = start_agent(server, *options, listen=True)

    with Repeat(step):
        wait_for(agent, lambda entry: len(entry["command_cpu"]) > 3, "commands to be read")
        end, is_last = time.monotonic() + SECONDS, False
        while not is_last:  # often, since the rings are written over
            time.sleep(1)
            is_last = time.monotonic() > end
            assert_unmarked((agent.get("/metrics") + agent.get("/api/v1/report")).encode())
            with paused(agent.process):
                memory = b"".join(writable_memory(agent.pid))
            assert b"witness:k" in memory, "the search does not reach the samples"
            assert_unmarked(memory)
    agent.finish()
    for file in agent.folder.rglob("*"):
        if file.is_file():
            assert_unmarked(file.read_bytes())
