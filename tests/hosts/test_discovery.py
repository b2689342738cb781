"""Which processes are servers, and what they are called."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.host import wait_until
from support.metrics import by_label
from support.resp import encode
from support.server import PROGRAMS, spare_ports
from support.vitals import Maps


def up(agent):
    return by_label(agent.get("/metrics"), "hotkeyd_server_up", "server")


def get(server, key, times):
    server.connect(server.unix_socket).pipeline([("GET", key)] * times)
    server.settle()


def test_late_server_is_found_within_two_seconds(flavour, port, discover, start_server):
    agent = discover([port])
    server = start_server(port=port)
    started = time.monotonic()
    agent.wait_for_log("watching", f" {port} (pid {server.pid})")
    assert time.monotonic() - started < 2
    get(server, "k", 10)
    assert agent.report().counts == {"k": 10}


@pytest.mark.parametrize("hook", ["socket", "syscall"])
def test_a_server_that_exits_leaves_nothing_in_the_maps(hook, discover, start_server):
    leaving, staying = start_server(), start_server()
    agent = discover([leaving.port, staying.port], [leaving, staying], "--hook", hook)
    maps = Maps(agent.pid)
    clients = [server.connect() for server in (leaving, leaving, staying)]
    for client in clients:
        client.send(encode("BLPOP", "nothing", 0))
    wait_until(lambda: maps.entries()["connections"] == 3, "the connections to be followed")
    leaving.stop()
    wait_until(lambda: maps.entries()["connections"] == 1, "its connections to be forgotten")
    wait_until(lambda: maps.entries()["followed_counts"] == 1, "their counts to be taken back")


@pytest.mark.parametrize("hook", ["socket", "syscall"])
def test_sockets_that_a_server_closes_leave_the_maps(hook, discover, server):
    agent = discover([server.port], [server], "--hook", hook, "--exact")
    maps = Maps(agent.pid)
    blocked, *killed = [server.connect() for _ in range(101)]
    blocked.send(encode("BLPOP", "queue", 0))
    ids = [client.call("CLIENT", "ID") for client in killed]
    for client in killed:
        client.send(encode("BLPOP", "queue", 0))
    wait_until(lambda: server.info("clients")["blocked_clients"] == "101", "them all to block")
    for number in ids:
        assert server.call("CLIENT", "KILL", "ID", number) == 1
    assert maps.entries()["followed_counts"] > 50
    wait_until(lambda: maps.entries()["followed_counts"] == 1, "their counts to be taken back")
    assert maps.entries()["connections"] <= 2  # with the one that killed them


def test_restart_keeps_the_label_and_the_counts(port, discover, start_server):
    first = start_server(port=port)
    agent = discover([port], [first])
    get(first, "k", 10)
    first.stop()
    wait_until(lambda: up(agent) == {str(port): 0}, "the server to be down")
    second = start_server(port=port)
    wait_until(lambda: up(agent) == {str(port): 1}, "the server to be up")
    get(second, "k", 5)
    report = agent.report()
    assert (report.of(second)["server"], report.counts) == (str(port), {"k": 15})


def test_wrapper_script_is_no_server_until_it_execs(port, discover, start_server, tmp_path):
    wrapper = tmp_path / "redis-server"
    wrapper.write_text('#!/bin/sh\nsleep 1\nexec "$@"\n')
    wrapper.chmod(0o755)
    agent = discover([port])
    server = start_server(port=port, prefix=[wrapper])
    agent.wait_for_log("watching")
    get(server, "k", 10)
    assert agent.report().counts == {"k": 10}


def test_renamed_program_is_found_early_and_late(discover, start_server, tmp_path):
    program = shutil.copy(PROGRAMS["debian"], tmp_path / "cache")
    ports = spare_ports(2)
    agent = discover(ports, [start_server(port=ports[0], program=program)])
    start_server(port=ports[1], program=program)
    agent.wait_for_log("watching cache", times=2)


def test_forks_sentinels_and_other_ports_are_left_out(discover, start_server, cleanup, tmp_path):
    port, sentinel_port, last_port = spare_ports(3)
    server = start_server("--rdb-key-save-delay", 60_000_000, port=port)
    server.call("SET", "k", "v")
    server.call("BGSAVE")
    (fork,) = Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split()
    cleanup.callback(server.call, "FLUSHALL")  # which ends the fork
    configuration = tmp_path / "sentinel.conf"
    configuration.write_text(f"port {sentinel_port}\nbind 127.0.0.1\nlogfile {tmp_path}/log\n")
    sentinel = subprocess.Popen([PROGRAMS["debian"], configuration, "--sentinel"])
    cleanup.enter_context(sentinel)
    cleanup.callback(sentinel.kill)
    wait_until(lambda: "myid" in configuration.read_text(), "the Sentinel")
    start_server()

    agent = discover([port, sentinel_port, last_port], [server])
    last = start_server(port=last_port)
    agent.wait_for_log("watching", f"pid {last.pid}")
    assert Path(f"/proc/{fork}").exists()
    assert {entry["pid"] for entry in agent.report().json["servers"]} == {server.pid, last.pid}


def test_changed_port_is_followed(discover, start_server):
    old, new, unselected = spare_ports(3)
    server = start_server(port=old)
    agent = discover([old, new], [server])
    get(server, "k", 10)
    server.call("CONFIG", "SET", "port", new)
    wait_until(lambda: up(agent) == {str(new): 1}, "the new label")
    server.connect(("127.0.0.1", new)).call("GET", "k")
    server.call("CONFIG", "SET", "port", unselected)
    agent.wait_for_log("left its port")
    assert agent.report().counts == {"k": 11}


def test_port_opened_by_a_server_that_had_none(port, discover, start_server):
    server = start_server("--port", 0)
    agent = discover([port])
    server.call("CONFIG", "SET", "port", port)
    agent.wait_for_log("watching", f" {port} ")


def test_tls_port_at_the_bus_offset_is_a_client_port(port, discover, start_server, tmp_path):
    pem = tmp_path / "pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test".split()
    subprocess.run([*request, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ["--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"]
    server = start_server("--tls-port", port + 10_000, *tls, port=port)
    assert discover([port + 10_000], [server]).report().of(server)["server"] == str(port)


def test_io_uring_is_named(port, discover, ring_user):
    agent = discover([port])
    agent.wait_for_log("watching dragonfly")
    agent.wait_for_log("warning", "io_uring")
    assert agent.metric("hotkeyd_unseen_ratio") == 1


def test_256_servers(discover, start_server):
    ports = spare_ports(256)
    with ThreadPoolExecutor(4) as pool:
        servers = list(pool.map(lambda port: start_server("--hz", 1, port=port), ports))
    agent = discover(ports, servers)
    for server in servers:
        get(server, f"k{server.port}", 3)
    report = agent.report()
    assert not agent.log_lines("warning")
    assert {
        entry["server"]: {row["key"]: row["count"] for row in entry["keys"]}
        for entry in report.json["servers"]
    } == {str(port): {f"k{port}": 3} for port in ports}
