"""Bad use gives one line, with the cause and then the remedy."""

import shutil
import socket
import subprocess
import tempfile

import pytest

from support.agent import command_line
from support.host import HOTKEYD, PATIENCE

FAILED, WRONG_USAGE = 1, 2
NOBODY = 65534


def assert_refused(options, status, mentioning, **how):
    run = subprocess.run(
        command_line(*options), capture_output=True, text=True, timeout=PATIENCE, **how
    )
    assert (run.returncode, run.stdout) == (status, ""), run.stderr
    assert len(run.stderr.splitlines()) == 1, run.stderr
    assert str(mentioning) in run.stderr
    _, _, remedy = run.stderr.partition("; ")
    assert remedy.strip(), run.stderr


def short_run(pid):
    return ["--pid", pid, "--duration", "1s"]


def test_not_root(server):
    # The checkout may be in a folder that other users cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, NOBODY)
        as_nobody = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        copy = shutil.copy(HOTKEYD, folder)
        assert_refused(short_run(server.pid), FAILED, "sudo", executable=copy, **as_nobody)


def test_no_such_process():
    gone = subprocess.Popen(["true"])
    gone.wait()
    assert_refused(short_run(gone.pid), FAILED, gone.pid)


def test_process_that_is_not_a_redis():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert_refused(short_run(other.pid), FAILED, "Redis")


def test_busy_port(server):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        assert_refused(["--pid", server.pid, "--listen", f"127.0.0.1:{port}"], FAILED, port)


@pytest.mark.parametrize(
    "words",
    [
        "--exatc",
        "--duration soon",
        "--window 0s",
        "--top 0",
        "--top 1001",
        "--top",
        "--pid redis",
        "--hook kprobe",
        "--sample-every 0",
        "--listen 127.0.0.1",
        "--listen 127.0.0.1:65536",
    ],
)
def test_wrong_option(server, words):
    assert_refused(["--pid", server.pid, *words.split()], WRONG_USAGE, words.split()[0])


def test_mistyped_configuration_key(server, tmp_path):
    path = tmp_path / "hotkeyd.toml"
    path.write_text("exatc = true\n")
    assert_refused([*short_run(server.pid), "--config", path], WRONG_USAGE, "exatc")


def test_missing_configuration_file(server, tmp_path):
    path = tmp_path / "absent.toml"
    assert_refused([*short_run(server.pid), "--config", path], WRONG_USAGE, path)
