"""Loads that make incidents, and ways to read the verdict on them."""

import re
import time
from contextlib import contextmanager, suppress
from datetime import datetime

from support.host import wait_until
from support.load import Load

KEY = "stock"
A, B = "127.0.0.2", "127.0.0.3"
USERS = [f"user:{number}" for number in range(500)]
TAGGED = [f"{{t}}:{number}" for number in range(2000)]
TAGGED_SLOT = "15891"  # CLUSTER KEYSLOT t
UNTIL_STOPPED = ("--duration", "1h")


def reading(server, names, rate, source=None):
    return Load(server, [("GET", name) for name in names], rate, source)


def background(server):
    """Too little for any finding. It keeps a server from being idle, or having one client."""
    return reading(server, USERS, 200)


@contextmanager
def until_killed(server, *loads):
    """Runs the loads, and kills the server under them at the end of the block."""
    for load in loads:
        load.__enter__()
    try:
        yield
    finally:
        server.process.kill()
        server.process.wait()
        for load in loads:
            with suppress(ConnectionError):
                load.__exit__()


def fill(server, names):
    server.call("MSET", *(word for name in names for word in (name, 1)))


def publishing(rig):
    return "--publish", f"redis://127.0.0.1:{rig.feed.port}"


def during(seconds):
    """Loops for that long, for checks that something does not happen."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield
        time.sleep(0.1)


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def named(rows):
    return [(row["kind"], row["name"]) for row in rows]


def spells_of(entry, key=KEY):
    """Oldest first."""
    found = [spell for spell in entry["spells"] if spell["key"] == key]
    return sorted(found, key=lambda spell: seconds_of(spell["onset"]))


def wait_until_hot(*agents, key=KEY, times=1):
    for agent in agents:
        agent.wait_for_log(f'key "{key}" is hot', times=times)


def wait_until_cooled(*agents):
    for agent in agents:
        agent.wait_for_log(f'key "{KEY}" cooled')


def wait_for_entry(agent, condition, what):
    """Returns the server's entry in the first report where `condition` holds for it."""

    def reached():
        entry = agent.live_report().server
        return condition(entry) and entry

    return wait_until(reached, what)


def wait_for_findings(agent, *findings):
    return wait_for_entry(
        agent, lambda entry: named(entry["findings"]) == list(findings), f"findings of {findings}"
    )


def text_verdict(text):
    """The status, the headline, and the label and name of each finding in a text report."""
    status = re.search(r"^  Status    (\w+): (.*)$", text, re.MULTILINE)
    assert status, f"no status in:\n{text}"
    label = r"^(HOT|HOT FAMILY|HOT SLOT|COOLED|UNWATCHED)  (\S+)"
    return status[1], status[2], re.findall(label, text, re.MULTILINE)
