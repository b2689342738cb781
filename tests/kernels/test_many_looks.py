"""Attaching and detaching the hook over and over, under load, leaks nothing and invents no key.

HOTKEYD_TEST_LOOKS=10000 makes it the full stress test, which takes minutes for each kernel.
"""

import json
import os
import platform

import pytest

from debian_kernels import kernel_image
from guest import BOOT_TIMEOUT_SECONDS, boot, build_initramfs
from support.host import ROOT

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the guests are x86-64")

LOOKS = int(os.environ.get("HOTKEYD_TEST_LOOKS", 300))
SLOWEST_LOOK_SECONDS = 0.1
PROGRAMS = {
    "many_looks": ROOT / "build/many_looks",
    "busybox": "/bin/busybox",
    "redis-server": "/usr/bin/redis-check-rdb",
    "redis-cli": "/usr/bin/redis-cli",
}
SENT = {
    f"{command} {client}:{key}"
    for client in ("tcp", "unix")
    for command, key in [
        ("set", "written"),
        ("get", "pipelined"),
        ("mget", "first"),
        ("mget", "second"),
    ]
}


@pytest.fixture(scope="module", params=["5.10-syscall", "6.1-syscall", "6.12-socket"])
def outcome(request, tmp_path_factory):
    version, hook = request.param.split("-")
    folder = tmp_path_factory.mktemp("looks")
    plan = {"plan": f"{hook} {LOOKS}\n".encode()}
    initramfs = build_initramfs(folder, PROGRAMS, plan, init="init_looks.sh")
    timeout = BOOT_TIMEOUT_SECONDS + LOOKS * SLOWEST_LOOK_SECONDS
    guest = boot(kernel_image(version, ROOT / "build/kernels"), initramfs, folder, timeout)
    assert int(guest.files["looks.status"]) == 0, guest.log("looks")
    assert int(guest.files["tainted"]) == 0, guest.console  # A kernel warning sets it.
    result = json.loads(guest.files["looks.out"])
    assert result["hook"] == hook
    return result


@pytest.mark.parametrize("kind", ["links", "programs", "maps", "descriptors"])
def test_no_object_is_left_behind(outcome, kind):
    assert outcome["after"][kind] == outcome["before"][kind] > 0


def test_kernel_memory_stays_flat(outcome):
    # Leaking 64 bytes in each of 10,000 looks would exceed this.
    assert outcome["after"]["slab_kilobytes"] - outcome["before"]["slab_kilobytes"] < 512


def test_runs_that_were_cut_short_leave_no_socket_followed(outcome):
    assert outcome["looks_cut_short"] > LOOKS / 10
    assert not outcome["still_follows"]


def test_no_key_is_seen_that_was_not_sent(outcome):
    # A long SET seldom fits in one look, so a short run may see none.
    assert {"get tcp:pipelined", "get unix:pipelined"} <= set(outcome["keys"]) <= SENT
