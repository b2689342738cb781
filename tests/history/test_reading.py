"""`hotkeyd history`, on a file of the first release."""

import fcntl
import json
import os
import struct
import subprocess

import pytest
from histories import SERVICE_USER, add_old_spells, ask, run_sql, spells, version_1

from support.agent import command_line, run_to_end


@pytest.fixture
def folder(tmp_path):
    version_1(tmp_path)
    return tmp_path


def test_version_1_is_read(folder):
    assert spells(folder)[-1] == {
        "server": "6379",
        "kind": "key",
        "name": "product:1",
        "key": "product:1",
        "keys": [],
        "since_before": False,
        "start": "2026-03-01T00:00:00.000Z",
        "end": "2026-03-01T00:01:30.000Z",
        "last_seen": "2026-03-01T00:01:30.000Z",
        "seconds": 90,
        "state": "cooled",
        "peak_qps": 6000,
        "peak_bytes_per_second": 600000,
        "peak_cpu_share": 0,
        "stall_seconds": 0,
        "reasons": ["rate"],
        "clients": [{"address": "10.0.0.7", "share": 0.75}],
        "advice": "Cache it.",
    }
    assert "hot for 1m30s, by rate" in ask(folder)


@pytest.mark.parametrize(
    "options, hours",
    [
        ((), [3, 2, 1, 0]),
        (("--server", "6380"), [3]),
        (("--key", "product:*"), [2, 0]),
        (("--key", r"\xff\x1b<b>"), [1]),
        (("--key", "product"), []),
        (("--since", "2026-03-01T01:01:00.500Z"), [3, 2, 1]),
        (("--since", "2026-03-01 03:30 +02:00", "--until", "2026-03-01T02:30Z"), [2]),
        (("--until", "2026-03-01 09:30"), [1, 0]),
    ],
)
def test_filters(folder, monkeypatch, options, hours):
    monkeypatch.setenv("TZ", "CST-8")
    assert [int(spell["start"][11:13]) for spell in spells(folder, *options)] == hours


def test_times_back_from_now(folder):
    add_old_spells(folder, 5)
    found = spells(folder, "--since", "3.5h", "--until", "90m")
    assert [spell["key"] for spell in found] == ["0002", "0003"]


def test_spells_that_go_on_count_however_old_their_last_write(folder):
    add_old_spells(folder, 9)
    marks = os.open(folder, os.O_RDONLY)
    try:
        for row in (5, 1, 2, 7):
            lock = struct.pack("hhqqi4x", fcntl.F_RDLCK, os.SEEK_SET, row, 1, 0)
            fcntl.fcntl(marks, fcntl.F_OFD_SETLK, lock)
        found = spells(folder, "--since", "90m", "--server", "old")
    finally:
        os.close(marks)
    assert [int(spell["key"]) for spell in found] == [1, 3, 5, 8, 9]


def test_a_paused_pager_does_not_hold_up_writing(folder):
    add_old_spells(folder, 4500)
    command = command_line("history", "--state-dir", folder, "--server", "old", "--json")
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as reader:
        first = reader.stdout.read(1)
        run_sql(folder, "DELETE FROM spells WHERE key_id > 4400")
        found = json.loads(first + reader.stdout.read())["spells"]
    assert [int(spell["key"]) for spell in found] == list(range(1, 4401))


def test_summary(folder):
    worst = json.loads(ask(folder, "--summary", "--json"))["keys"][0]
    assert (worst["key"], worst["spells"], worst["seconds"]) == ("product:1", 2, 360)
    assert (worst["peak_qps"], worst["reasons"]) == (18000, ["rate", "misses"])
    _, row, rest = ask(folder, "--summary", "--top", 1).splitlines()
    assert row.endswith("product:1") and "6m00s" in row and "2 more" in rest


def test_reading_needs_only_read_access(folder):
    bare = ("setpriv", "--bounding-set=-all", "--inh-caps=-all")
    assert "product:1" in run_to_end("history", "--state-dir", folder, prefix=bare).stdout
    (folder / "history.db").chmod(0o600)
    os.chown(folder / "history.db", SERVICE_USER, SERVICE_USER)
    run = run_to_end("history", "--state-dir", folder, prefix=bare)
    assert run.returncode == 1 and "Permission denied" in run.stderr and "sudo" in run.stderr


@pytest.mark.parametrize(
    "words, status, cause",
    [
        ("history", 1, "no history yet"),
        ("history --since yesterday", 2, "--since"),
        ("history --until 2026-02-30", 2, "--until"),
        ("history --since 1h --until 2h", 2, "swap"),
        ("history --port 6379", 2, "--server"),
        ("history --history-size 1kB", 2, "100kB"),
        ("history --html page.html", 2, "--duration"),
        ("--pid 1 --since 2h", 2, "hotkeyd history"),
    ],
)
def test_refusals(words, status, cause):
    run = run_to_end(*words.split())
    (line,) = run.stderr.splitlines()
    assert (run.returncode, run.stdout) == (status, "") and cause in line
