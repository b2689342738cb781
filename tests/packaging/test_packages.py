"""Builds both packages from build/ and inspects them. Nothing is installed on this machine."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = SOURCE / "build"
CONFIGURATION = "etc/hotkeyd/hotkeyd.conf"
UNIT = "lib/systemd/system/hotkeyd.service"
CARRIED = ("libfmt", "libprometheus-cpp-core")


def attempt(*command, **settings):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)


def run(*command, **settings):
    result = attempt(*command, **settings)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(SOURCE / "packaging/build.sh", BUILD, folder)
    return {path.suffix[1:]: path for path in folder.iterdir()}


@pytest.fixture(scope="module")
def roots(packages, tmp_path_factory):
    deb, rpm = map(tmp_path_factory.mktemp, ("deb", "rpm"))
    run("dpkg-deb", "--raw-extract", packages["deb"], deb)
    run("sh", "-c", 'rpm2cpio "$0" | cpio -id', packages["rpm"], cwd=rpm)
    return {"deb": deb, "rpm": rpm}


@pytest.fixture
def query_rpm(packages, tmp_path):
    return lambda *options: run("rpm", "--dbpath", tmp_path, "-qp", *options, packages["rpm"])


@pytest.fixture(scope="module")
def words(roots):
    """Every option and subcommand that the packaged program offers."""
    text = run(roots["deb"] / "usr/bin/hotkeyd", "--help")
    commands = re.findall(r"^  (\w+)", text.split("Subcommands:")[1].split("\n\n")[0], re.M)
    found = {*re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.M), *commands}
    assert found >= {"--help", "--listen", "check"}
    return found


@pytest.mark.parametrize("kind", ["deb", "rpm"])
def test_contents(roots, kind):
    for pattern in (
        CONFIGURATION,
        f"usr/{UNIT}",
        "usr/lib/sysusers.d/hotkeyd.conf",
        "usr/share/man/man8/hotkeyd.8.gz",
        "usr/share/bash-completion/completions/hotkeyd",
        "usr/share/doc/hotkeyd/docs/examples/hot_key_reader.py",
        "usr/share/doc/hotkeyd/docs/examples/remedies.py",
        "usr/share/hotkeyd/systemd/tls.conf",
        "usr/share/hotkeyd/prometheus/alerts.yml",
        "usr/share/hotkeyd/prometheus/recording.yml",
        "usr/share/hotkeyd/grafana/*.json",
        "usr/share/**/libbpf.txt",
    ):
        assert list(roots[kind].glob(pattern)), pattern
    assert not list(roots[kind].rglob("hotkeyd.service.d"))


def test_the_installed_manual_has_no_dead_link(roots):
    pages = (roots["deb"] / "usr/share/doc/hotkeyd").rglob("*.md")
    targets = [
        page.parent / link
        for page in pages
        for link in re.findall(r"\]\((?!https?:)([^#)]+)", page.read_text())
    ]
    assert targets and [target for target in targets if not target.exists()] == []


def test_lintian_finds_no_error(packages):
    run("lintian", "--fail-on", "error", packages["deb"])


def test_deb_depends_on_debians_libraries(packages, roots):
    depends = run("dpkg-deb", "--field", packages["deb"], "Depends")
    assert all(name in depends for name in CARRIED)
    assert not re.search(r"clang|llvm|gcc\b(?!-s)|headers|-dev\b", depends)
    assert not list(roots["deb"].rglob("*.so*"))


def test_configuration_is_marked_to_survive_upgrades(roots, query_rpm):
    assert (roots["deb"] / "DEBIAN/conffiles").read_text() == f"/{CONFIGURATION}\n"
    assert f"/{CONFIGURATION} cn\n" in query_rpm("--qf", "[%{FILENAMES} %{FILEFLAGS:fflags}\n]")


def test_only_a_purge_deletes_state_and_configuration(roots, tmp_path):
    folders = [tmp_path / "var/lib/hotkeyd", tmp_path / "etc/hotkeyd"]
    for folder in folders:
        (folder / "content").mkdir(parents=True)
    environment = {"DPKG_ROOT": str(tmp_path), "PATH": "/usr/bin:/bin"}
    for action, kept in ("upgrade", True), ("remove", True), ("purge", False):
        run(roots["deb"] / "DEBIAN/postrm", action, env=environment)
        assert [folder.exists() for folder in folders] == [kept, kept]


def test_rpm_keeps_its_libraries_private(roots, query_rpm):
    requires = query_rpm("--requires")
    assert "libc.so.6(GLIBC_2.34)" in requires
    assert not re.search("|".join([*CARRIED, "absl", "libbpf", "hiredis", "NCURSES"]), requires)
    assert ".so" not in query_rpm("--provides")
    loaded = run("ldd", roots["rpm"] / "usr/bin/hotkeyd")
    for name in CARRIED:
        assert re.search(rf"{name}\S+ => {re.escape(str(roots['rpm']))}/", loaded)
        assert list(roots["rpm"].glob(f"usr/share/licenses/hotkeyd/{name}*"))


@pytest.mark.parametrize(
    "code, flags, lacking",
    [
        ("#include <stdlib.h>\nint main() { return arc4random(); }", [], "GLIBC_2.36"),
        (
            "#include <condition_variable>\n"
            "int main() { std::unique_lock<std::mutex> l; std::condition_variable().wait(l); }",
            [],
            "GLIBCXX_3.4.30",
        ),
        ("#include <curses.h>\nint main() { return endwin(); }", ["-lncursesw"], "NCURSESW6"),
        ("int main() {}", ["-Wl,--no-as-needed", "-lbpf"], "libbpf.so.1"),
    ],
    ids=["glibc", "libstdc++", "ncurses", "library"],
)
def test_baseline_check_refuses_what_rhel_lacks(tmp_path, code, flags, lacking):
    run("g++", "-xc++", "-", "-o", tmp_path / "program", *flags, input=code)
    result = attempt(SOURCE / "packaging/rpm/check_baseline.sh", tmp_path / "program")
    assert result.returncode == 1
    assert f"needs {lacking}" in result.stderr


def test_rpm_program_watches_a_server_with_the_shipped_configuration(roots, server):
    program, configuration = roots["rpm"] / "usr/bin/hotkeyd", roots["rpm"] / CONFIGURATION
    options = ["--config", configuration, "--pid", server.pid, "--duration", "500ms", "--json"]
    assert re.search(rf'"pid":\s*{server.pid}\b', run(program, *options))


def test_configuration_is_all_comments_and_parses_without_them(roots, server, tmp_path):
    text = (roots["deb"] / CONFIGURATION).read_text()
    assert all(line.startswith("#") for line in text.splitlines() if line)
    defaults = dict(re.findall(r"^#([\w-]+) = ([^<\n]+)$", text, re.M))
    assert defaults.items() >= {("listen", "127.0.0.1:9379"), ("hook", "auto"), ("tls", "false")}
    (tmp_path / "all").write_text("".join(f"{name} = {defaults[name]}\n" for name in defaults))
    program = roots["deb"] / "usr/bin/hotkeyd"
    run(program, "--config", tmp_path / "all", "--pid", server.pid, "check")


def test_man_page_has_every_option(roots, words):
    page = run("zcat", roots["deb"] / "usr/share/man/man8/hotkeyd.8.gz").replace("\\-", "-")
    tags = " ".join(re.findall(r"^\.TP\n(.*)", page, re.M))
    assert words <= set(re.findall(r"[\w-]+", tags))


def test_completion_offers_every_option(roots, words):
    def complete(current, previous):
        script = 'source "$0"; _hotkeyd hotkeyd "$1" "$2"; echo "${COMPREPLY[@]}"'
        path = roots["deb"] / "usr/share/bash-completion/completions/hotkeyd"
        return set(run("bash", "-c", script, path, current, previous, cwd=roots["deb"]).split())

    assert complete("", "hotkeyd") >= words
    assert complete("--lis", "hotkeyd") == {"--listen"}
    assert complete("et", "--config") == {"etc"}
    assert complete("", "--top") == set()


def test_install_follows_the_prefix_and_keeps_the_configuration(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    command = f"ExecStart={tmp_path}/bin/hotkeyd --config {tmp_path}/{CONFIGURATION}"
    assert command in (tmp_path / UNIT).read_text()
    assert run(tmp_path / "bin/hotkeyd", "--version").startswith("hotkeyd ")
    (tmp_path / CONFIGURATION).write_text("top = 5\n")
    run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert (tmp_path / CONFIGURATION).read_text() == "top = 5\n"
