"""Format 2, and the way there from format 1."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from histories import add_old_spells, ask, run_sql, spells, version_1

from cpu.costs import HOLD
from support.host import wait_until

KEEP_ALL = ("--history-age", "3650d")


def value_of(folder, query):
    with closing(sqlite3.connect(folder / "history.db")) as database:
        return database.execute(query).fetchone()[0]


def wait_for_version_2(folder):
    wait_until(lambda: value_of(folder, "PRAGMA user_version") == 2, "the migration")
    assert value_of(folder, "PRAGMA integrity_check") == "ok"


@pytest.fixture
def before(tmp_path):
    """The spells of a format 1 file in `tmp_path`."""
    version_1(tmp_path)
    add_old_spells(tmp_path, 300)
    found = spells(tmp_path)
    assert len(found) == 304 and value_of(tmp_path, "PRAGMA user_version") == 1
    return found


def test_version_2_is_read(tmp_path):
    run_sql(tmp_path, Path(__file__).with_name("version_2.sql").read_text())
    script, key = spells(tmp_path)
    assert (key["kind"], key["name"], key["reasons"]) == ("key", "inbox", ["cpu"])
    assert (key["peak_cpu_share"], key["since_before"]) == (0.71, True)
    assert (script["kind"], script["reasons"]) == ("script", ["cpu", "stall"])
    assert (script["keys"], script["stall_seconds"]) == (["jobs", r"\xff"], 2)
    assert "sweep" in ask(tmp_path)


def test_version_1_migrates_whole(server, start_agent, tmp_path, before):
    start_agent(server, "--state-dir", tmp_path, *KEEP_ALL)
    wait_for_version_2(tmp_path)
    assert spells(tmp_path) == before


def test_kill_9_in_mid_migration_loses_nothing(server, start_agent, tmp_path, before):
    """A reader keeps the migration from committing, so the kill falls within it."""
    with closing(sqlite3.connect(tmp_path / "history.db", isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM spells").fetchall()
        agent = start_agent(server, "--state-dir", tmp_path, *KEEP_ALL)
        wait_until((tmp_path / "history.db-journal").exists, "the migration to begin")
        agent.process.kill()
        agent.process.wait()
    assert spells(tmp_path) == before
    assert value_of(tmp_path, "PRAGMA user_version") == 1
    start_agent(server, "--state-dir", tmp_path, *KEEP_ALL)
    wait_for_version_2(tmp_path)
    assert spells(tmp_path) == before


def test_a_stall_is_kept_with_its_length(server, start_agent, tmp_path):
    start_agent(server, "--state-dir", tmp_path, listen=True)
    server.call("EVAL", HOLD, 0, 2000)

    def ended():
        found = spells(tmp_path) if (tmp_path / "history.db").exists() else []
        return [spell for spell in found if spell["state"] == "cooled"]

    (spell,) = wait_until(ended, "the stall to be over")
    assert spell["kind"] == "script" and "stall" in spell["reasons"]
    assert 1 < spell["stall_seconds"] < 4
    assert "stall" in ask(tmp_path)
