"""What a server does besides commands is told apart, and charged to no key."""

import socket

import pytest
from costs import Repeat, for_each, key_cpu, looping, share_of, wait_for_finding
from costs import wait_for_part, wait_until_charged, walk

from support.host import wait_until
from support.load import saturated
from tls.tls_server import TlsServer, generate_certificate


def benchmark(server, *command):
    return saturated(server, "-c", 2, "-P", 200, "-r", 10**8, *command)


WRITES = ("SET", "item:__rand_int__", "v" * 100)


def test_eviction_shows_only_once_there_is_any(flavour, start_server, sample):
    server = start_server("--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru")
    agent = sample(server)
    with benchmark(server, "SET", "same", "v"):
        # Checking the limit before each command takes a few percent.
        assert share_of(wait_for_part(agent, "commands", 0.3), "eviction") < 0.12
    server.call("CONFIG", "SET", "maxmemory", "8mb")
    server.call("CONFIG", "SET", "maxmemory-samples", 64)
    with benchmark(server, *WRITES):
        assert "more memory" in wait_for_finding(agent, "background", "eviction")["advice"]
    entry = agent.report().server
    written = sum(row["cpu_share"] for row in entry["patterns"] if row["pattern"] == "item:*")
    assert written < entry["cpu_parts"]["eviction"] / 2


def test_expiry(flavour, start_server, sample):
    server = start_server("--active-expire-effort", 10)
    agent = sample(server)
    with benchmark(server, *WRITES, "PX", 100):
        assert "TTL" in wait_for_finding(agent, "background", "expiry")["advice"]


@pytest.mark.parametrize("flavour", ["redis-6.2", "valkey-9.1"])
def test_a_primarys_stream_is_replication(flavour, start_server, sample):
    primary = start_server("--repl-diskless-sync-delay", 0)
    walk(primary)
    replica = start_server("--replicaof", "127.0.0.1", primary.port)
    wait_until(lambda: replica.info("replication")["master_link_status"] == "up", "the link")
    wait_until(lambda: primary.call("SET", "k", 1) and primary.call("WAIT", 1, 100), "the stream")
    agent = sample(replica)
    with looping(primary.connect(), ("RPUSH", "inbox", "last"), ("LREM", "inbox", 1, "last")):
        entry = wait_for_part(agent, "replication", 0.5)
    assert share_of(entry, "commands") < 0.25
    assert key_cpu(entry, "inbox") == 0 and "127.0.0.1" not in entry["client_cpu"]
    with looping(replica.connect(), ("LPOS", "inbox", "absent")):
        wait_until_charged(agent, "inbox")


def test_connection_churn(server, sample):
    agent = sample(server)

    def visit():
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"QUIT\r\n")
            while connection.recv(16):
                pass

    with Repeat(visit):
        assert share_of(wait_for_part(agent, "connections", 0.15), "connections") > 0.15


def test_the_append_only_file_is_persistence(flavour, start_server, sample):
    server = start_server("--appendonly", "yes", "--appendfsync", "no")
    agent = sample(server)
    with looping(server.connect(), *[("SET", "k", "v" * 4000)] * 20):
        assert share_of(wait_for_part(agent, "persistence", 0.1), "persistence") > 0.1


def test_tls_hides_no_costly_key(cleanup, sample, tmp_path):
    server = cleanup.enter_context(TlsServer(generate_certificate(tmp_path)))
    for_each(server, 1, "'SET', 'large', string.rep('v', 1e5)")
    costly = looping(server.connect_tls(), walk(server))
    agent = sample(server)
    with costly:
        assert list(wait_for_finding(agent, "key", "inbox")["clients"]) == ["127.0.0.1"]
    with looping(server.connect_tls(), ("GET", "large")):
        wait_for_part(agent, "tls", 0.1)
