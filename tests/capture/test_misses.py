"""A miss is a reply that proves the key absent, and nothing else."""

import pytest

from support.host import free_port, wait_until
from support.replies import assert_paired, column, speaking
from support.resp import Error

# Each lookup, under a command that makes a key for it to find.
LOOKUPS = {
    "SET K v": "GET MGET GETEX GETDEL DUMP EXISTS TTL PTTL TYPE",
    "HSET K f v": "HGETALL HKEYS HVALS HLEN",
    "SADD K m": "SMEMBERS SCARD",
    "RPUSH K e": "LLEN",
    "ZADD K 1 m": "ZCARD",
}
INCONCLUSIVE = [
    *["HGET K f", "HMGET K f g", "ZSCORE K m", "LRANGE K 0 -1", "SISMEMBER K m", "STRLEN K"],
    *["LPOP K", "SET K v XX", "EXISTS K K"],
]


def naming(key, template):
    return [key if word == "K" else word for word in template.split()]


@pytest.mark.parametrize("protocol", [2, 3])
def test_replies_that_tell_and_those_that_do_not(flavour, server, watch, protocol):
    commands, truth = [], {}
    for maker, lookups in LOOKUPS.items():
        for lookup in lookups.split():
            server.call(*naming(f"present {lookup}", maker))
            commands += [[lookup, f"present {lookup}"], [lookup, f"absent {lookup}"]]
            truth |= {f"present {lookup}": (1, 0), f"absent {lookup}": (1, 1)}
    server.call("SET", "taken", "v")
    commands += [naming(template, template) for template in INCONCLUSIVE]
    commands += [["SET", "taken", "v", "NX"]]
    truth |= dict.fromkeys([*INCONCLUSIVE, "taken"], (0, 0))

    agent = watch(server)
    replies = speaking(server, protocol).pipeline(commands)
    assert not any(isinstance(reply, Error) for reply in replies)
    report = agent.report()
    assert {name: (row["lookups"], row["misses"]) for name, row in report.keys.items()} == truth
    assert_paired(report)


def test_miss_and_error(server, watch, hook):
    server.call("SET", "text", "v")
    agent = watch(server)
    for protocol in (2, 3):
        speaking(server, protocol).pipeline([["GET", "absent"], ["LPUSH", "text", "e"]])
    report = agent.report()
    assert column(report, "misses") == {"absent": 2, "text": 0}
    assert column(report, "errors") == {"absent": 0, "text": 2}
    assert column(report, "redirects") == {"absent": 0, "text": 0}


def test_redirects(start_server, watch):
    buses = [free_port(), free_port()]
    owner, other = [
        start_server("--cluster-enabled", "yes", "--cluster-port", bus) for bus in buses
    ]
    owner.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    other.call("CLUSTER", "MEET", "127.0.0.1", owner.port, buses[0])
    other_id = other.call("CLUSTER", "MYID")
    wait_until(lambda: other_id in owner.call("CLUSTER", "NODES"), "the nodes to meet")
    for node in (owner, other):
        wait_until(lambda: b"cluster_state:ok" in node.call("CLUSTER", "INFO"), "the cluster")
    owner.call("CLUSTER", "SETSLOT", owner.call("CLUSTER", "KEYSLOT", "k"), "MIGRATING", other_id)

    agent = watch(owner, other)
    assert other.connect().call("GET", "k").text.startswith("MOVED")
    assert owner.connect().call("GET", "k").text.startswith("ASK")
    report = agent.report()
    for node in (owner, other):
        (row,) = report.of(node)["keys"]
        assert (row["redirects"], row["errors"], row["misses"]) == (1, 0, 0)
