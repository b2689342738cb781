"""Making histories, and asking the real program about them."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from support.agent import run_to_end
from support.host import wait_until
from support.load import Load

SERVICE_USER = 65534
EASILY_HOT = ("--exact", "--hot-rate", 20, "--hot-rate-alone", 50)


def hammer(server, key):
    return Load(server, [("GET", key)], 400)


def ask(folder, *options):
    run = run_to_end("history", "--state-dir", folder, *options)
    assert run.returncode == 0, run.stderr
    return run.stdout


def spells(folder, *options):
    return json.loads(ask(folder, "--json", *options))["spells"]


def wait_for_states(folder, *states):
    def reached():
        found = (folder / "history.db").exists() and spells(folder) or []
        return [spell["state"] for spell in found] == list(states) and found

    return wait_until(reached, f"spells that are {states}")


def run_sql(folder, script):
    with closing(sqlite3.connect(folder / "history.db")) as database:
        database.executescript(script)


def version_1(folder):
    run_sql(folder, Path(__file__).with_name("version_1.sql").read_text())


def add_old_spells(folder, count):
    """Spell N ended N hours ago."""
    run_sql(
        folder,
        f"""WITH RECURSIVE ages (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ages WHERE n < {count})
        INSERT INTO spells (id, server, pid, key, key_length, key_id, start, last_seen, advice)
        SELECT {count} - n + 1, 'old', 1, CAST(printf('%04d', n) AS BLOB), 4, n, ended - 9, ended,
        printf('%300s', '') FROM (SELECT n, {int(time.time() * 1000)} - n * 3600000 AS ended
        FROM ages)""",
    )
