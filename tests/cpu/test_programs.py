"""The layout is learnt from the running process, whatever became of its file."""

import shutil

import pytest
from costs import looping, share_of, wait_for, wait_for_part, wait_until_charged, walk

from support.server import PROGRAMS, spare_ports


@pytest.fixture
def program(tmp_path):
    return shutil.copy(PROGRAMS["debian"], tmp_path / "redis-server")


@pytest.mark.parametrize("replaced", [False, True], ids=["deleted", "replaced"])
def test_a_program_that_is_gone_from_the_disk(start_server, sample, program, replaced):
    server = start_server(program=program)
    program.unlink()
    if replaced:
        shutil.copy("/bin/true", program)
    with looping(server.connect(), walk(server)):
        wait_until_charged(sample(server), "inbox")


def test_a_server_in_its_own_namespaces(start_server, start_agent, program):
    """Its program is at a path that only it can see."""
    hide = 'mount -t tmpfs none "$0" && cp "$1" "$0" && shift && ip link set lo up && exec "$@"'
    unshare = ["unshare", "--pid", "--net", "--mount", "--kill-child"]
    prefix = [*unshare, "sh", "-c", hide, program.parent, PROGRAMS["debian"]]
    program.unlink()
    server = start_server(port=spare_ports(1)[0], prefix=prefix, program=program)
    agent = start_agent(server, "--duration", "1h", listen=True, ports=[server.port])
    with looping(server.connect(server.unix_socket), walk(server)):
        wait_until_charged(agent, "inbox")


def test_unusable_symbols_leave_the_split_by_system_call(start_server, sample, program):
    program.write_bytes(program.read_bytes().replace(b"server\0", b"serves\0", 1))
    server = start_server(program=program)
    agent = sample(server)
    with looping(server.connect(), ("GET", "k")):
        entry = wait_for_part(agent, "network", 0.2)
    assert any("does not export the symbols" in warning for warning in entry["warnings"])
    assert share_of(entry, "network") > 0.3 and entry["command_cpu"] == {}
    assert ["cpu_share" in row for row in entry["keys"]] == [False]


def test_cheap_commands_are_enough_to_learn_from(server, sample):
    agent = sample(server)
    with looping(server.connect(), *[("GET", "k")] * 100):
        wait_for(agent, lambda entry: "get" in entry["command_cpu"], "GET to be charged")
