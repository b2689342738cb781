"""Boots Debian 12 under systemd in QEMU, where lifecycle.sh takes the deb from install to purge.

Usage: ./dev service
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from debian_kernels import configured_mirror, kernel_image, run
from guest import QEMU

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
PACKAGES = "systemd,systemd-sysv,udev,dbus,redis-server,curl,openssl,iproute2,kmod"
KERNELS = ("5.10", "6.1", "6.12")
BOOT_TIMEOUT_SECONDS = 1200
UNIT = """[Unit]
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=exec
ExecStart=/bin/bash /proof/lifecycle.sh
StandardOutput=file:/dev/ttyS1
"""


def debian_root():
    root = BUILD / "service/root"
    if not root.exists():
        print(f"making {root}", flush=True)
        partial = root.with_suffix(".new")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        options = ("--variant=minbase", f"--include={PACKAGES}")
        run("debootstrap", *options, "bookworm", partial, configured_mirror())
        partial.rename(root)
    return root


def fetch_dependencies(root, package):
    """The guest has no network, so what the package declares has to be in its cache."""
    apt = ("apt-get", f"-oDir={root}", f"-oDir::State::Status={root}/var/lib/dpkg/status")
    run(*apt, "update")
    run(*apt, "install", "--yes", "--download-only", "--no-install-recommends", package)


def build_next_version(package, target, folder):
    run("dpkg-deb", "--raw-extract", package, folder)
    control = folder / "DEBIAN/control"
    control.write_text(re.sub(r"(?m)^Version: .*", r"\g<0>+next", control.read_text()))
    run("dpkg-deb", "-Znone", "--build", folder, target)


def build_disk(package, folder):
    root, disk = folder / "root", folder / "disk"
    run("cp", "--archive", debian_root(), root)
    fetch_dependencies(root, package)
    (root / "proof").mkdir()
    shutil.copy(HERE / "lifecycle.sh", root / "proof")
    shutil.copy(package, root / "proof/first.deb")
    build_next_version(package, root / "proof/next.deb", folder / "next")
    (root / "etc/hostname").write_text("guest\n")
    (root / "etc/systemd/system/proof.service").write_text(UNIT)
    run("mkfs.ext4", "-q", "-d", root, disk, "2G")
    return disk


def passes_on(version, disk, folder):
    console, output = folder / f"console-{version}", folder / f"output-{version}"
    arguments = "root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 systemd.wants=proof.service"
    command = [*QEMU, "-append", arguments]
    command += ["-kernel", kernel_image(version, BUILD / "kernels")]
    command += ["-drive", f"file={disk},format=raw,if=none,id=root,snapshot=on"]
    command += ["-device", "nvme,drive=root,serial=root"]
    command += ["-serial", f"file:{console}", "-serial", f"file:{output}"]
    print(f"booting Linux {version}", flush=True)
    try:
        run(*command, stdin=subprocess.DEVNULL, timeout=BOOT_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        print(f"the guest did not finish in {BOOT_TIMEOUT_SECONDS} s")
    said = output.read_text(errors="replace")
    print(said or console.read_text(errors="replace"), flush=True)
    return "all passed" in said.splitlines()


def main(package, *versions):
    if unknown := set(versions) - set(KERNELS):
        sys.exit(f"there is no kernel {min(unknown)}; choose from {', '.join(KERNELS)}")
    with tempfile.TemporaryDirectory(dir=debian_root().parent) as name:
        disk = build_disk(Path(package).resolve(), Path(name))
        failed = [each for each in versions or ["6.1"] if not passes_on(each, disk, Path(name))]
    if failed:
        sys.exit(f"the service failed on Linux {', '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
