"""Which sockets are clients, and what is known of one that the agent did not see begin."""

import re

import pytest

from support.host import free_port, wait_until
from support.resp import encode

pytestmark = pytest.mark.usefixtures("hook")


def test_attaching_inside_a_value_that_holds_commands(server, watch):
    decoy = encode("GET", "decoy")
    pieces = [b"x" * 500 + decoy, decoy + b"\x00\xff" * 300, b"GET inline\r\n", decoy * 3, b"x" * 9]
    rest = b"".join(pieces) + b"\r\n"
    client = server.connect()
    client.send(encode("SET", "big", b"x" * 50_000 + rest[:-2]).removesuffix(rest))
    server.settle()
    agent = watch(server)
    for piece in pieces:
        client.send(piece)
        server.settle()
    assert client.exchange(b"\r\n", 1) == [b"OK"]
    for _ in range(10):
        client.call("GET", "later")
    report = agent.report()
    assert report.counts == {"later": 10}
    assert report.coverage["unparsed_bytes"] > 0


def test_connection_older_than_the_agent(server, watch):
    client = server.connect()
    client.call("GET", "before")
    agent = watch(server)
    client.pipeline([["GET", "after"]] * 100)
    client.call("SET", "large", b"v" * 100_000)
    assert agent.report().counts == {"after": 100, "large": 1}


def descriptor(client):
    return re.search(rb" fd=(\d+)", client.call("CLIENT", "INFO"))[1]


def test_descriptor_reused_after_half_a_command(server, watch):
    agent = watch(server)
    halves = [b"*2\r\n$3\r\nGET\r\n$9\r\naban", b"*2\r\n$4\r\nECHO\r\n$900\r\nxx", b'GET "aban']
    for half in halves:
        with server.connect() as leaver:
            used = descriptor(leaver)
            leaver.send(half)
            server.settle()
        wait_until(lambda: server.info("clients")["connected_clients"] == "1", "the close")
        with server.connect() as heir:
            heir.call("GET", "fresh")
            assert descriptor(heir) == used
        wait_until(lambda: server.info("clients")["connected_clients"] == "1", "the close")
    assert agent.report().counts == {"fresh": len(halves)}


def test_interleaved_connections_keep_their_own_place(server, watch):
    agent = watch(server)
    clients = {f"key:{number}": server.connect() for number in range(30)}
    for name, client in clients.items():
        client.send(encode("GET", name)[:-5])
    server.settle()
    for name, client in clients.items():
        client.exchange(encode("GET", name)[-5:], 1)
    assert agent.report().counts == dict.fromkeys(clients, 1)


def test_each_kind_of_address(start_server, watch):
    server = start_server("--bind", "127.0.0.1", "::1")
    agent = watch(server)
    for address in [("127.0.0.1", server.port), ("::1", server.port), server.unix_socket]:
        server.connect(address).pipeline([["GET", "k"]] * 100)
    report = agent.report()
    assert report.counts == {"k": 300}
    assert report.keys["k"]["clients"] == {"127.0.0.1": 100, "::1": 100, "unix": 100}


def test_only_the_named_process_is_counted(start_server, watch):
    watched, other = start_server(), start_server()
    agent = watch(watched)
    other.connect().call("GET", "elsewhere")
    watched.connect().call("GET", "here")
    assert agent.report().counts == {"here": 1}


def counts_of(report, server):
    return {row["key"]: row["count"] for row in report.of(server)["keys"]}


@pytest.mark.parametrize("linked_first", [True, False], ids=["old-link", "new-link"])
def test_replication_is_not_client_load(start_server, watch, linked_first):
    primary, replica = start_server("--repl-diskless-sync-delay", 0), start_server()

    def link():
        replica.call("REPLICAOF", "127.0.0.1", primary.port)
        wait_until(lambda: replica.info("replication")["master_link_status"] == "up", "the link")

    if linked_first:
        link()
    agent = watch(primary, replica)
    if not linked_first:
        link()
    client = primary.connect()
    client.pipeline([["INCR", "replicated"]] * 1000)
    assert client.call("WAIT", 1, 30_000) == 1
    replica.call("REPLICAOF", "NO", "ONE")
    assert replica.connect().pipeline([["GET", "replicated"]] * 7) == [b"1000"] * 7
    report = agent.report()
    assert counts_of(report, primary) == {"replicated": 1000}
    assert counts_of(report, replica) == {"replicated": 7}


def test_cluster_bus_is_not_client_load(start_server, watch):
    buses = [free_port(), free_port()]
    nodes = [start_server("--cluster-enabled", "yes", "--cluster-port", bus) for bus in buses]
    agent = watch(*nodes)
    nodes[0].call("CLUSTER", "MEET", "127.0.0.1", nodes[1].port, buses[1])

    def received():
        nodes[0].call("PUBLISH", "channel", b"\r\n" + encode("GET", "decoy"))
        return b"publish_received" in nodes[1].call("CLUSTER", "INFO")

    wait_until(received, "a message on the bus")
    for node in nodes:
        node.connect().call("GET", "k")
    report = agent.report()
    for node in nodes:
        assert counts_of(report, node) == {"k": 1}
        assert not report.of(node)["command_mix"].get("other")
    report.assert_complete()


def test_replies_to_the_servers_own_requests_are_not_commands(start_server, watch):
    source, target = start_server(), start_server()
    source.call("SET", "moved", "value")
    agent = watch(source)
    assert source.connect().call("MIGRATE", "127.0.0.1", target.port, "moved", 0, 30_000) == b"OK"
    report = agent.report()
    assert report.counts == {"moved": 1}
    assert not report.commands.get("other")
    report.assert_complete()
