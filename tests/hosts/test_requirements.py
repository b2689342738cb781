"""What the agent needs of its host, what it keeps, and what `hotkeyd check` says of that."""

from pathlib import Path

import pytest

from support.agent import run_to_end
from support.load import Load

NEEDED = {"bpf": 39, "perfmon": 38, "sys_ptrace": 19, "dac_read_search": 2}


def only(capabilities):
    granted = "".join(f",+{name}" for name in capabilities)
    return ["setpriv", "--inh-caps=-all", f"--bounding-set=-all{granted}"]


def after_mounting(script):
    return ["unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]


LOCK_DOWN = """mount -t tmpfs none /sys/kernel/security &&
    echo 'none integrity [confidentiality]' >/sys/kernel/security/lockdown"""

OBSTACLES = {
    "no BTF": after_mounting("mount -t tmpfs none /sys/kernel/btf"),
    "lockdown": after_mounting(LOCK_DOWN),
    "PID namespace": ["unshare", "--pid", "--kill-child", "--mount-proc"],
    **{f"lacks CAP_{name.upper()};": only(NEEDED.keys() - {name}) for name in NEEDED},
}


@pytest.mark.parametrize("task", [[], ["check"]], ids=["run", "check"])
@pytest.mark.parametrize("cause", OBSTACLES)
def test_obstacle_gets_one_line_with_a_remedy(cause, task, port):
    run = run_to_end("--port", port, "--duration", "1s", *task, prefix=OBSTACLES[cause])
    assert run.returncode == 1, run.stderr
    (line,) = run.stderr.splitlines()
    assert cause in line
    assert line.partition("; ")[2]


def test_four_capabilities_suffice_for_another_users_server(port, discover, start_server):
    agent = discover([port], prefix=only(NEEDED))
    # It stays able to write in its folder, which is root's.
    other_user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    other_user += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
    server = start_server(port=port, prefix=other_user)
    agent.wait_for_log("watching")
    server.connect().call("GET", "k")
    server.settle()
    assert agent.report().counts == {"k": 1}


def test_every_thread_drops_what_it_no_longer_needs(port, discover):
    agent = discover([port])
    kept = sum(1 << bit for name, bit in NEEDED.items() if name != "perfmon")
    threads = list(Path(f"/proc/{agent.pid}/task").iterdir())
    assert len(threads) > 1
    for thread in threads:
        status = dict(line.split(":", 1) for line in (thread / "status").read_text().splitlines())
        sets = [int(status[name], 16) for name in ("CapEff", "CapPrm", "CapInh", "CapAmb")]
        assert sets == [kept, kept, 0, 0]
        assert int(status["NoNewPrivs"]) == 1


def verdict_on(subject, run):
    (line,) = [line for line in run.stdout.splitlines() if line[7:].startswith(subject)]
    return line.split()[0]


def test_check_tells_busy_from_idle(start_server):
    busy, idle = start_server(), start_server()
    with Load(busy, [("GET", "k")], 200):
        run = run_to_end("check", "--port", busy.port, "--port", idle.port)
    assert (run.returncode, run.stderr) == (0, "")
    assert verdict_on("hook", run) == verdict_on(f"server {busy.port}", run) == "ok"
    assert verdict_on(f"server {idle.port}", run) == "idle"


def test_check_says_when_there_is_no_server(port):
    run = run_to_end("check", "--port", port)
    assert (run.returncode, verdict_on("servers", run)) == (0, "none")


def test_check_fails_on_a_server_that_cannot_be_read(port, ring_user):
    run = run_to_end("check", "--port", port)
    assert (run.returncode, verdict_on(f"server {port}", run)) == (1, "BLIND")
    assert "io_uring" in run.stdout
