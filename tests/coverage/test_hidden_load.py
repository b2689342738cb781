"""Load that is easy to overlook, and traffic that is no load, under the default options."""

import time

import pytest

from support.agent import run_to_end
from support.host import wait_until
from support.load import Load
from support.resp import encode, inline
from support.server import spare_ports

VALKEY = pytest.mark.parametrize("flavour", ["valkey-9.1"], indirect=True)


@pytest.mark.parametrize("answered", [True, False], ids=["inline", "replies-off"])
def test_small_commands_of_an_older_connection_beside_large_values(server, watch, answered):
    old = server.connect()
    old.send(b"" if answered else encode("CLIENT", "REPLY", "OFF"))
    batch = (inline if answered else encode)("INCR", "counter") * 30
    old.exchange(batch, 30 * answered)
    server.settle()
    agent = watch(server, sampling=())
    large = server.connect()
    for _ in range(400):
        old.exchange(batch, 30 * answered)
        for _ in range(5):
            large.call("SET", "large", b"v" * 20_000)
        time.sleep(0.004)
    report = agent.report()
    found = report.counts.get("counter") == pytest.approx(12_000, rel=0.5)
    assert found or (not answered and report.coverage["unseen_ratio"] > 0.5), report.coverage


def start_cluster(start_server, *options):
    ports = spare_ports(2)
    nodes = [start_server("--cluster-enabled", "yes", *options, port=port) for port in ports]
    nodes[0].call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    nodes[0].call("CLUSTER", "MEET", "127.0.0.1", nodes[1].port)
    for node in nodes:
        wait_until(lambda: b"cluster_state:ok" in node.call("CLUSTER", "INFO"), "the cluster")
    return nodes


@VALKEY
def test_migrated_slots_are_not_client_load(start_server, watch, flavour):
    source, target = start_cluster(start_server)
    source.call("EVAL", "for i = 1, 200000 do redis.call('SADD', KEYS[1], i) end", 1, "big")
    slot, name = source.call("CLUSTER", "KEYSLOT", "big"), target.call("CLUSTER", "MYID")
    wait_until(lambda: name in source.call("CLUSTER", "NODES"), "the handshake")
    agent = watch(target, sampling=())
    source.call("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slot, slot, "NODE", name)
    wait_until(lambda: "success" in str(target.call("CLUSTER", "GETSLOTMIGRATIONS")), "the end")
    assert target.connect().call("SCARD", "big") == 200_000
    report = agent.report()
    assert report.counts == {"big": 1}
    assert report.coverage["unseen_ratio"] < 0.01


@VALKEY
def test_check_passes_a_cluster_node_without_a_title(start_server, flavour):
    nodes = start_cluster(start_server, "--set-proc-title", "no", "--cluster-node-timeout", 500)
    with Load(nodes[0], [("GET", "k")], 20):
        run = run_to_end("check", "--pid", nodes[0].pid)
    (line,) = [line for line in run.stdout.splitlines() if line[7:].startswith("server ")]
    assert (run.returncode, line.split()[0]) == (0, "ok"), run.stdout
