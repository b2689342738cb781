"""A real Redis Cluster: each node's counts are what its clients sent to it."""

from collections import Counter

from support.host import wait_until
from support.resp import Error
from support.server import spare_ports

NODE = ["--cluster-enabled", "yes", "--repl-diskless-sync-delay", 0]
KEYS = [f"item:{number}" for number in range(60)]


class Client:
    """Follows redirects, and keeps count of the keys that it names to each node."""

    def __init__(self, nodes):
        self.connections = {node.port: node.connect() for node in nodes}
        self.homes = dict.fromkeys(KEYS, nodes[0].port)
        self.sent = Counter()
        self.redirects = Counter()

    def increment(self, key, port):
        self.sent[port, key] += 1
        reply = self.connections[port].call("INCR", key)
        if not isinstance(reply, Error):
            return reply
        kind, _, address = reply.text.split()
        self.redirects[kind] += 1
        port = int(address.rpartition(":")[2])
        if kind == "ASK":
            self.connections[port].call("ASKING")
        else:
            self.homes[key] = port
        return self.increment(key, port)

    def increment_all(self):
        """Returns the values that the keys now have."""
        return {self.increment(key, self.homes[key]) for key in KEYS}


def identity(node):
    return node.call("CLUSTER", "MYID")


def roles(node):
    lines = [line.split() for line in node.call("CLUSTER", "NODES").splitlines()]
    return {line[0]: b"master" in line[2] for line in lines}


def wait_for_agreement(primaries, replicas):
    nodes = primaries + replicas
    wanted = {identity(node): node in primaries for node in nodes}

    def agrees(node):
        return roles(node) == wanted and b"state:ok" in node.call("CLUSTER", "INFO")

    wait_until(lambda: all(map(agrees, nodes)), "the nodes to agree")


def form_cluster(primaries, replicas, bus_port):
    for index, primary in enumerate(primaries):
        primary.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1)
        primary.call("CLUSTER", "ADDSLOTSRANGE", 16384 * index // 3, 16384 * (index + 1) // 3 - 1)
    for node in primaries[1:] + replicas:
        node.call("CLUSTER", "MEET", "127.0.0.1", primaries[0].port, bus_port)
    for primary, replica in zip(primaries, replicas):
        wait_until(lambda: identity(primary) in roles(replica), "the nodes to meet")
        replica.call("CLUSTER", "REPLICATE", identity(primary))
    for replica in replicas:
        wait_until(lambda: replica.info("replication")["master_link_status"] == "up", "a replica")
    wait_for_agreement(primaries, replicas)


def test_failover_and_resharding(start_server, discover):
    bus_port, *ports = spare_ports(7)
    nodes = [start_server(*NODE, "--cluster-port", bus_port, port=ports[0])]
    nodes += [start_server(*NODE, "--cluster-node-timeout", 5000, port=port) for port in ports[1:]]
    agent = discover(ports, nodes, "--exact")
    primaries, replicas = nodes[:3], nodes[3:]
    form_cluster(primaries, replicas, bus_port)
    client = Client(nodes)
    assert client.increment_all() == {1}

    replicas[0].call("CLUSTER", "FAILOVER")
    primaries[0], replicas[0] = replicas[0], primaries[0]
    wait_for_agreement(primaries, replicas)
    assert client.increment_all() == {2}

    source, target = primaries[1:]
    key = next(key for key in KEYS if client.homes[key] == source.port)
    slot = source.call("CLUSTER", "KEYSLOT", key)
    target.call("CLUSTER", "SETSLOT", slot, "IMPORTING", identity(source))
    source.call("CLUSTER", "SETSLOT", slot, "MIGRATING", identity(target))
    source.call("MIGRATE", "127.0.0.1", target.port, key, 0, 30_000)
    client.sent.update([(source.port, key), (target.port, key)])  # the source is a client there
    assert client.increment_all() == {3}
    for node in (target, source):
        node.call("CLUSTER", "SETSLOT", slot, "NODE", identity(target))
    assert client.increment_all() == {4}
    assert client.redirects["ASK"] == 1
    assert client.homes[key] == target.port

    report = agent.report()
    report.assert_complete()
    assert client.sent == {
        (int(entry["server"]), row["key"]): row["count"]
        for entry in report.json["servers"]
        for row in entry["keys"]
    }
