"""What a running agent writes, alone and beside another."""

import os
import stat
import tempfile
import time
from datetime import datetime
from pathlib import Path

import pytest
from histories import EASILY_HOT, SERVICE_USER, add_old_spells, ask, hammer, run_sql, spells
from histories import version_1, wait_for_states

from support.agent import Agent, run_to_end
from support.host import wait_until


@pytest.fixture
def record(cleanup):
    def start(servers, folder, *options, prefix=()):
        options = (*EASILY_HOT, "--state-dir", folder, *options)
        agent = cleanup.enter_context(Agent(servers, *options, listen=True, prefix=prefix))
        cleanup.callback(lambda: print(agent.log))
        return agent

    return start


@pytest.fixture
def service_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, SERVICE_USER, SERVICE_USER)
        yield Path(folder)


def as_service():
    wanted = "-all,+bpf,+perfmon,+sys_ptrace,+dac_read_search"
    user = (f"--reuid={SERVICE_USER}", f"--regid={SERVICE_USER}", "--clear-groups")
    return ("setpriv", *user, f"--inh-caps={wanted}", f"--ambient-caps={wanted}")


def seconds_of(text):
    return datetime.fromisoformat(text).timestamp()


def test_spells_end_by_cooling_and_by_kill_9(server, record, tmp_path):
    folder = tmp_path / "new"
    agent = record([server], folder)
    began = time.time()
    with hammer(server, b"a\x00\xff\x1b[2J"):
        (spell,) = wait_for_states(folder, "hot")
        assert spell["end"] is None
    stopped = time.time()
    with hammer(server, "second"):
        _, spell = wait_for_states(folder, "hot", "cooled")
        agent.process.kill()
        agent.process.wait()
    assert spell["key"] == r"a\x00\xff\x1b[2J"
    assert spell["server"] == str(server.port)
    assert began - 1 < seconds_of(spell["start"]) < stopped < seconds_of(spell["end"]) + 1
    assert "rate" in spell["reasons"] and spell["peak_qps"] > 200 and spell["advice"]
    assert spell["clients"] == [{"address": "127.0.0.1", "share": pytest.approx(1)}]

    killed, same = spells(folder)
    assert (killed["state"], killed["end"], same) == ("unwatched", killed["last_seen"], spell)
    assert "\x1b" not in ask(folder)
    assert b"a\x00\xff\x1b[2J" in (folder / "history.db").read_bytes()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert stat.S_IMODE((folder / "history.db").stat().st_mode) == 0o600


def test_root_beside_the_service(start_server, record, service_folder):
    shared, other = start_server(), start_server()
    root = record([shared, other], service_folder)  # first, so that it creates the file
    service = record([shared], service_folder, prefix=as_service())
    with hammer(shared, "both"), hammer(other, "root's"):
        service.wait_for_log("both", " hot")
        wait_for_states(service_folder, "hot", "hot")
        root.finish()
        states = {"both": "hot", "root's": "unwatched"}
        wait_until(
            lambda: {row["key"]: row["state"] for row in spells(service_folder)} == states,
            "the service to go on alone",
        )
        stopping = time.time()
        service.finish()
    (spell,) = spells(service_folder, "--key", "both")
    assert seconds_of(spell["end"]) >= stopping - 1  # its last sign
    assert {file.stat().st_uid for file in service_folder.iterdir()} == {SERVICE_USER}
    assert root.log_lines("history") == service.log_lines("history") == []


def test_root_follows_no_link_and_keeps_the_service_s_bounds(
    server, record, service_folder, tmp_path
):
    target = tmp_path / "precious"
    target.touch()
    path = service_folder / "history.db"
    path.symlink_to(target)
    agent = record([server], service_folder, "--history-age", "1s")
    agent.wait_for_log("not a plain file")
    assert target.read_bytes() == b""

    version_1(tmp_path)
    run_sql(tmp_path, "UPDATE bounds SET age = 1e14")
    os.chown(tmp_path / "history.db", SERVICE_USER, SERVICE_USER)
    (tmp_path / "history.db").replace(path)
    agent.wait_for_log("being written again")
    assert len(spells(service_folder)) == 4


@pytest.mark.parametrize("bound", [("--history-age", "630m"), ("--history-size", "100kB")])
def test_the_oldest_go_first(server, record, tmp_path, bound):
    version_1(tmp_path)
    run_sql(tmp_path, "DELETE FROM spells; DELETE FROM clients")
    add_old_spells(tmp_path, 700)
    record([server], tmp_path, *bound)
    wait_until(lambda: len(spells(tmp_path)) < 700, "old spells to go")
    ages = [int(spell["key"]) for spell in spells(tmp_path)]
    assert ages == list(range(1, len(ages) + 1))
    assert len(ages) == 10 if "--history-age" in bound else len(ages) > 50
    assert (tmp_path / "history.db").stat().st_size <= 100_000


def test_a_full_disk_delays_spells_and_loses_none(server, record, tmp_path):
    version_1(tmp_path)
    disk = tmp_path / "disk"
    disk.mkdir()
    fill = 'mount -t tmpfs -o size=256k none "$0" && cp "$0/../history.db" "$0"'
    fill += ' && { cat /dev/zero >"$0/filler" 2>/dev/null; exec "$@"; }'
    prefix = ("unshare", "--mount", "sh", "-c", fill, disk)
    agent = record([server], disk, "--history-age", "3650d", prefix=prefix)
    inside = Path(f"/proc/{agent.pid}/root{disk}")
    with hammer(server, "patient"):
        agent.wait_for_log("patient", " hot")
    assert len(agent.log_lines("history", "full")) == 1
    assert (inside / "history.db").read_bytes() == (tmp_path / "history.db").read_bytes()

    (inside / "filler").unlink()
    agent.wait_for_log("being written again", "lost: 0")
    (tmp_path / "history.db").write_bytes((inside / "history.db").read_bytes())
    assert len(spells(tmp_path, "--key", "patient")) == 1


def test_a_read_only_folder_is_reported(server, record, tmp_path):
    mount = ("unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o ro none "$0" && exec "$@"')
    agent = record([server], tmp_path, prefix=(*mount, tmp_path))
    agent.wait_for_log("history", "Read-only")
    agent.finish()


@pytest.mark.parametrize("offset", [0, 4096 * 2])
def test_a_damaged_file_is_kept_aside(server, record, tmp_path, offset):
    version_1(tmp_path)
    with open(tmp_path / "history.db", "r+b") as file:
        file.seek(offset)
        file.write(b"\xee" * 4096)
    damaged = (tmp_path / "history.db").read_bytes()
    agent = record([server], tmp_path)
    agent.wait_for_log("damaged", "history.db.damaged-1")
    agent.finish()
    assert (tmp_path / "history.db.damaged-1").read_bytes() == damaged
    assert spells(tmp_path) == []


def test_a_newer_file_is_left_alone(server, record, tmp_path):
    version_1(tmp_path)
    run_sql(tmp_path, "PRAGMA user_version = 99")
    before = (tmp_path / "history.db").read_bytes()
    agent = record([server], tmp_path)
    agent.wait_for_log("newer hotkeyd")
    agent.finish()
    assert "newer hotkeyd" in run_to_end("history", "--state-dir", tmp_path).stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_a_duration_run_keeps_none(server, tmp_path):
    run = run_to_end("--pid", server.pid, "--duration", "600ms", "--state-dir", tmp_path)
    assert (run.returncode, list(tmp_path.iterdir())) == (0, [])
