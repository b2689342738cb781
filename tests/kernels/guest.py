"""Packs hotkeyd and Redis into an initramfs, boots it, and collects what the guest wrote."""

import re
import shutil
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path

from debian_kernels import run

BOOT_TIMEOUT_SECONDS = 300
# With a thread for each CPU, QEMU 7.2 can miss the kernel's patch that turns a tracepoint on.
QEMU = ["qemu-system-x86_64", "-accel", "tcg,thread=single", "-smp", "2", "-m", "1024"]
QEMU += ["-nic", "none", "-display", "none", "-no-reboot"]


@dataclass
class Guest:
    """A finished boot: its console and the files it left in /results."""

    console: str
    files: dict

    def log(self, name):
        return f"--- {name}.log\n{self.files.get(f'{name}.log', '')}\n--- console\n{self.console}"


def copy_into(root, source, destination):
    target = root / destination.lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def build_initramfs(folder, programs, traffic, init="init.sh"):
    """`programs` maps names in /bin to files here; `traffic` maps names in /traffic to bytes."""
    root = folder / "root"
    copy_into(root, Path(__file__).with_name(init), "/init")
    for name, program in programs.items():
        copy_into(root, program, f"/bin/{name}")
        # ldd fails on a static program, which needs nothing.
        needed = subprocess.run(["ldd", program], capture_output=True, text=True).stdout
        for library in re.findall(r"(/\S+) \(0x", needed):
            copy_into(root, library, library)
    (root / "traffic").mkdir()
    for name, content in traffic.items():
        (root / "traffic" / name).write_bytes(content)
    archive = folder / "initramfs.cpio"
    names = "\n".join(str(path.relative_to(root)) for path in sorted(root.rglob("*")))
    run("cpio", "--create", "--format=newc", "-O", archive, input=names, cwd=root)
    return archive


def boot(kernel, initramfs, folder, timeout=BOOT_TIMEOUT_SECONDS):
    """The first serial port is the console. The second carries /results as a tar file."""
    console, results = folder / "console", folder / "results.tar"
    command = [*QEMU, "-kernel", kernel, "-initrd", initramfs]
    command += ["-append", "console=ttyS0 quiet panic=-1"]
    command += ["-serial", f"file:{console}", "-serial", f"file:{results}"]
    try:
        run(*command, stdin=subprocess.DEVNULL, timeout=timeout)
        with tarfile.open(results) as archive:
            files = {
                Path(member.name).name: archive.extractfile(member).read().decode(errors="replace")
                for member in archive
                if member.isfile()
            }
    except (subprocess.TimeoutExpired, tarfile.ReadError) as error:
        output = console.read_text(errors="replace")
        raise AssertionError(f"the guest did not finish:\n{output}") from error
    return Guest(console.read_text(errors="replace"), files)
