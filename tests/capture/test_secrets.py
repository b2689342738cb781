"""Passwords and values stop in the kernel."""

from pathlib import Path

import pytest

from support.host import wait_until
from support.resp import encode, inline

MARKER = "MARKER"
COMMANDS = [
    ["AUTH", MARKER],
    ["AUTH", "default", MARKER],
    ["HELLO", 2, "AUTH", "nobody", MARKER],
    # Neither key exists, so the server connects nowhere.
    ["MIGRATE", "127.0.0.1", 1, "absent", 0, 1, "AUTH", MARKER],
    ["MIGRATE", "127.0.0.1", 1, "", 0, 1, "AUTH2", "keys", MARKER, "KEYS", "absent"],
    ["CONFIG", "SET", "masterauth", MARKER],
    ["CONFIG", "GET", "masterauth"],
    ["ACL", "SETUSER", "someone", f">{MARKER}"],
    ["SIGNIN", MARKER],
    [MARKER],
    ["SET", "witness-key", MARKER * 100],
    ["GET", "witness-key"],
]


def mapped_bpf_memory(pid):
    """The bytes of every BPF map that the process has mapped, its ring buffers among them."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            if "bpf-map" in line:
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                memory.seek(start)
                yield memory.read(end - start)


@pytest.mark.parametrize("options", ["", "--rename-command AUTH SIGNIN"], ids=["plain", "renamed"])
def test_marker_is_nowhere(hook, start_server, watch, options):
    server = start_server(*options.split())
    agent = watch(server, listen=True)
    for form in [encode, inline]:
        client = server.connect()
        stream = b"".join(form(*words) for words in COMMANDS)
        client.exchange(stream, len(COMMANDS))
        # Again in pieces, so that the parser has to carry a part of each argument between reads.
        for start in range(0, len(stream), 11):
            client.send(stream[start:][:11])
            server.settle()
        for _ in COMMANDS:
            client.reply()
    wait_until(lambda: "witness-key" in agent.get("/api/v1/report"), "the samples to be drained")

    rings = b"".join(mapped_bpf_memory(agent.pid)).lower()
    assert rings.count(b"witness-key") > 0, "the search does not reach the samples"
    assert rings.count(MARKER.lower().encode()) == 0
    assert rings.count(b"signin") == 0

    served = agent.get("/metrics") + agent.get("/api/v1/report")
    assert agent.report().counts == {"absent": 8, "witness-key": 8}
    assert MARKER.lower() not in (served + agent.output + agent.log).lower()
