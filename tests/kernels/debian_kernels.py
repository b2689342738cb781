"""Fetches Debian's cloud kernels without touching the machine's own package lists."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

SUITES = {"5.10": "bullseye", "6.1": "bookworm", "6.12": "trixie"}
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def configured_mirror():
    query = ("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian")
    mirrors = run(*query).split()
    assert mirrors, "apt knows no Debian mirror; run apt-get update"
    return mirrors[0]


def private_apt_options(folder, suite):
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text(
        f"deb [arch=amd64 signed-by={KEYRING}] {configured_mirror()} {suite} main\n"
    )
    settings = {
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::Status": folder / "status",
        "Dir::Cache": folder,
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
        "APT::Update::Error-Mode": "any",
    }
    return [f"-o{name}={value}" for name, value in settings.items()]


def kernel_image(version, cache):
    """The path of that kernel's image, downloaded on first use."""
    image = cache / f"vmlinuz-{version}"
    if image.exists():
        return image
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        folder = Path(name)
        options = private_apt_options(folder, SUITES[version])
        run("apt-get", *options, "update")
        depends = run("apt-cache", *options, "depends", "linux-image-cloud-amd64")
        package = re.search(r"Depends: (linux-image-\S+)", depends)[1]
        run("apt-get", *options, "download", package, cwd=folder)
        run("dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / "files")
        shutil.move(next(folder.glob(f"files/boot/vmlinuz-{version}.*")), image)
    return image
