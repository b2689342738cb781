"""What one agent holds: memory, descriptors, threads, and entries in its own BPF maps."""

import json
import re
import struct
import subprocess
import time
from collections import namedtuple
from contextlib import suppress
from pathlib import Path

MOST_MEBIBYTES = 32
Handles = namedtuple("Handles", "descriptors threads")


def mebibytes(pid, field):
    """A size in /proc/PID/status, such as VmRSS."""
    size = re.search(rf"^{field}:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text(), re.M)
    assert size, "hotkeyd has ended"
    return int(size[1]) / 1024


def descriptor_facts(pid):
    for path in Path(f"/proc/{pid}/fdinfo").iterdir():
        with suppress(FileNotFoundError):
            yield path.read_text()


def descriptors(pid):
    """Leaves out pidfds of living processes: the agent has one for any server on the host.

    One that is kept after its process has gone says -1, and counts.
    """
    return sum(not re.search(r"^Pid:\s+[1-9]", facts, re.M) for facts in descriptor_facts(pid))


def handles(pid, seconds):
    """The least seen in that time: scans, history writes and closing sockets come and go."""
    readings = []
    for _ in range(round(seconds / 0.02)):
        readings.append((descriptors(pid), len(list(Path(f"/proc/{pid}/task").iterdir()))))
        time.sleep(0.02)
    return Handles(*map(min, zip(*readings)))


def bpftool_map(action, map_id):
    return json.loads(subprocess.check_output(["bpftool", "-j", "map", action, "id", map_id]))


class Maps:
    def __init__(self, pid):
        ids = set(re.findall(r"^map_id:\s+(\d+)", "".join(descriptor_facts(pid)), re.M))
        maps = {map_id: bpftool_map("show", map_id) for map_id in sorted(ids, key=int)}
        self._hashes = {map_id: it["name"] for map_id, it in maps.items() if "hash" in it["type"]}
        (self._globals,) = [map_id for map_id, it in maps.items() if it["name"].endswith(".bss")]

    def _variable(self, name):
        (section,) = bpftool_map("dump", self._globals)
        (value,) = [it[name] for it in section["formatted"]["value"][".bss"] if name in it]
        return value

    def periods(self):
        """The sampling period of each server, by its process id."""
        servers = self._variable("server_table")["servers"]
        return {server["pid"]: server["period"] for server in servers if server["pid"]}

    def entries(self):
        """The entries of each hash map, and the bytes of `followed_counts` that are not zero."""
        found = {name: len(bpftool_map("dump", map_id)) for map_id, name in self._hashes.items()}
        words = self._variable("followed_counts")
        found["followed_counts"] = sum(map(bool, struct.pack(f"{len(words)}I", *words)))
        return found
