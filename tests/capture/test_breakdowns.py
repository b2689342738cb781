"""Client names, databases and slots are the server's own, or unknown; never a guess."""

from support.host import free_port
from support.replies import column
from support.resp import Error


def run(client, script):
    for line in script.split(";"):
        client.call(*line.split())


def test_client_names(server, watch, hook):
    early = server.connect()
    early.call("CLIENT", "SETNAME", "unseen")
    agent = watch(server)
    early.call("GET", "early")
    run(server.connect(), "GET nameless; CLIENT SETNAME cart; GET shared; GET shared")
    run(server.connect(), "HELLO 3 AUTH default pw SETNAME search; GET shared; RESET; GET reset")
    client = server.connect()
    client.pipeline([["CLIENT", "SETNAME", "old"], ["GET", "k"], ["CLIENT", "SETNAME", "new"]])
    assert isinstance(client.call("CLIENT", "SETNAME", "no spaces"), Error)
    run(client, "GET k; MULTI; CLIENT SETNAME never; DISCARD; GET discarded")
    run(client, "MULTI; CLIENT SETNAME queued; EXEC; GET executed")
    client.pipeline([["CLIENT", "SETNAME", ""], ["GET", "cleared"]])
    assert column(agent.report(), "client_names") == {
        **dict.fromkeys(["early", "nameless", "reset", "cleared"], {}),
        "shared": {"cart": 2, "search": 1},
        "k": {"old": 1, "new": 1},
        "discarded": {"new": 1},
        "executed": {"queued": 1},
    }


def test_databases(server, watch, hook):
    early = server.connect()
    early.call("SELECT", 5)
    agent = watch(server)
    run(early, "GET unknown; SELECT 6; GET learnt")
    client = server.connect()
    client.pipeline([["GET", "both"], ["SELECT", 2], ["GET", "both"]])
    run(client, "SELECT 99; GET refused; SELECT x; GET refused")
    run(client, "MULTI; SELECT 3; DISCARD; GET discarded")
    run(client, "MULTI; SELECT 99; EXEC; GET failed")
    run(client, "MULTI; GET ahead; SELECT 4; GET inside; EXEC; GET executed; RESET; GET reset")
    assert column(agent.report(), "databases") == {
        "unknown": {},
        "learnt": {"6": 1},
        "both": {"0": 1, "2": 1},
        "refused": {"2": 2},
        "discarded": {"2": 1},
        "failed": {"2": 1},
        "ahead": {"2": 1},
        "inside": {},  # counted when it is queued, before the SELECT has run
        "executed": {"4": 1},
        "reset": {"0": 1},
    }


def test_slots_equal_cluster_keyslot(start_server, server, watch):
    oracle = start_server("--cluster-enabled", "yes", "--cluster-port", free_port())
    keys = [b"", b"plain", b"{t}:1", b"x{t}", b"{}", b"{}{t}", b"{{t}}", b"{t}{u}", b"}{t}", b"{t"]
    keys += [b"}t{", b"\xff{\0\xfe}", "{商品}:1".encode(), b"a" * 257, b"b" * 8192]
    keys += [b"c" * 5000 + b"{t}", b"{" + b"d" * 3000 + b"}", b"{t}" + b"e" * 20_000]
    beyond_reach = b"f" * 9000 + b"{t}"
    agent = watch(server)
    # Each key is told by its count, since long names are cut.
    for count, key in enumerate([*keys, beyond_reach], 1):
        server.connect().pipeline([["GET", key]] * count)
    report = agent.report()
    truth = {count: oracle.call("CLUSTER", "KEYSLOT", key) for count, key in enumerate(keys, 1)}
    slots = {row["count"]: row["slot"] for row in report.keys.values()}
    assert slots == truth | {len(keys) + 1: None}
    totals = {slot: sum(n for n in truth if truth[n] == slot) for slot in truth.values()}
    assert {row["slot"]: row["count"] for row in report.server["slots"]} == totals
