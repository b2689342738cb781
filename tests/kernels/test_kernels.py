"""hotkeyd counts real traffic on each supported kernel, booted in QEMU."""

import json
import platform
import re
from pathlib import Path

import pytest

from debian_kernels import SUITES, kernel_image
from guest import boot, build_initramfs
from support.host import HOTKEYD
from tls.tls_server import generate_certificate

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the guests are x86-64")

BUILD = Path(__file__).resolve().parents[2] / "build"
PROGRAMS = {
    "hotkeyd": HOTKEYD,
    "busybox": "/bin/busybox",
    "redis-server": "/usr/bin/redis-check-rdb",  # One program, which acts by its name.
    "redis-cli": "/usr/bin/redis-cli",
    "redis-benchmark": "/usr/bin/redis-benchmark",
}
HAS_SOCKET_TRACEPOINTS = {"5.10": False, "6.1": False, "6.12": True}


def request(*words):
    arguments = "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
    return f"*{len(words)}\r\n{arguments}".encode()


TRAFFIC = {
    "pipelined": request("GET", "pipelined") * 5000,
    "large": (request("SET", "large", "v" * 1_000_000) + request("GET", "after-large")) * 3,
    "inline": b"GET inline\r\n" * 20,
    "mget": request("MGET", "first", "second", "first") * 50,
    "queue": request("RPUSH", "queue", *["job"] * 1000) * 100,
    "cheap": request("GET", "cheap") * 500,
}
# The first four above, and the two clients that init.sh runs itself.
MIXED_COUNTS = {
    "pipelined": 5000,
    "large": 3,
    "after-large": 3,
    "inline": 20,
    "first": 100,
    "second": 50,
    "unix": 30,
    "ipv6": 40,
}


@pytest.fixture(scope="module")
def initramfs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("initramfs")
    certificate = generate_certificate(folder).read_bytes()
    return build_initramfs(folder, PROGRAMS, {**TRAFFIC, "tls.pem": certificate})


@pytest.fixture(scope="module", params=SUITES)
def version(request):
    return request.param


@pytest.fixture(scope="module")
def guest(version, initramfs, tmp_path_factory):
    kernel = kernel_image(version, BUILD / "kernels")
    booted = boot(kernel, initramfs, tmp_path_factory.mktemp("guest"))
    assert booted.files["release"].startswith(f"{version}.")
    return booted


def status_of(guest, run):
    print(guest.log(run))  # pytest shows it when the test fails.
    return int(guest.files[f"{run}.status"])


def report_of(guest, run):
    assert status_of(guest, run) == 0
    return json.loads(guest.files[f"{run}.out"])


def assert_exact_counts(guest, run, hook):
    report = report_of(guest, run)
    assert report["hook"] == hook
    (server,) = report["servers"]
    keys = {row["key"]: row for row in server["keys"]}
    assert {name: row["count"] for name, row in keys.items()} == MIXED_COUNTS
    assert keys["large"]["writes"] == 3
    assert keys["pipelined"]["clients"] == {"127.0.0.1": 5000}
    assert keys["ipv6"]["clients"] == {"::1": 40}
    assert server["coverage"]["lost_samples"] == 0
    assert server["coverage"]["unparsed_bytes"] == 0


def test_the_automatic_hook_is_the_best_one_and_counts_exactly(guest, version):
    assert_exact_counts(guest, "auto", "socket" if HAS_SOCKET_TRACEPOINTS[version] else "syscall")


def test_the_syscall_hook_counts_exactly(guest):
    assert_exact_counts(guest, "syscall", "syscall")


def test_the_socket_hook_counts_exactly_or_is_refused_in_one_line(guest, version):
    if HAS_SOCKET_TRACEPOINTS[version]:
        assert_exact_counts(guest, "socket", "socket")
        return
    assert status_of(guest, "socket") == 1
    (line,) = guest.files["socket.log"].splitlines()
    assert "socket" in line and "--hook" in line
    assert guest.files["socket.out"] == ""


def test_a_sampled_run_estimates_the_count(guest):
    (server,) = report_of(guest, "sampled")["servers"]
    served = int(re.search(r"cmdstat_get:calls=(\d+)", guest.files["sampled.commandstats"])[1])
    assert served >= 24000
    # One in 4 of 6,000 exchanges: the standard error is 2.2%, and 12% is over five of them.
    counts = {row["key"]: row["count"] for row in server["keys"]}
    assert counts == {"sampled": pytest.approx(served, rel=0.12)}
    assert server["coverage"]["sample_ratio"] == pytest.approx(0.25, rel=0.2)


def test_a_plain_run_finds_a_server_that_starts_later(guest):
    assert status_of(guest, "plain") == 0
    assert json.loads(guest.files["before.json"])["servers"] == []
    (server,) = json.loads(guest.files["after.json"])["servers"]
    assert server["server"] == "6379"
    assert [row["key"] for row in server["keys"]] == ["late"]


def test_check_names_the_hook_and_the_server(guest, version):
    assert status_of(guest, "check") == 0
    hook = "socket" if HAS_SOCKET_TRACEPOINTS[version] else "syscall"
    assert re.search(rf"^ok +hook +{hook}:", guest.files["check.out"], re.MULTILINE)
    assert "server 6379" in guest.files["check.out"]


def test_tls_is_counted_exactly(guest):
    (server,) = report_of(guest, "tls")["servers"]
    keys = {row["key"]: row for row in server["keys"]}
    counts = {name: row["count"] for name, row in keys.items()}
    assert counts == {"secured": 60, "large": 1, "plain": 10}
    assert keys["secured"]["misses"] == 60
    assert keys["secured"]["clients"] == {"127.0.0.1": 60}
    assert server["coverage"]["encrypted_bytes"] == server["coverage"]["unparsed_bytes"] == 0


def test_a_costly_key_is_named_with_its_command_and_client(guest):
    (server,) = report_of(guest, "costly")["servers"]
    keys = {row["key"]: row for row in server["keys"]}
    assert keys["cheap"]["count"] == 2500
    assert list(keys["queue"]["commands"]) == ["lpos"]
    assert list(keys["queue"]["clients"]) == ["::1"]
    # The list takes nearly all, but the time before the layout is learnt has no name.
    busy = server["cpu_share"]
    assert server["cpu_parts"]["commands"] > 0.6 * busy > 0
    assert keys["queue"]["cpu_share"] > 0.3 * busy
    assert server["command_cpu"]["lpos"] > 0.3 * busy
    assert server["client_cpu"]["::1"] > 0.3 * busy
    assert keys["cheap"]["cpu_share"] < 0.1 * busy
