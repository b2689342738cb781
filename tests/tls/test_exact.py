"""With --tls --exact, TLS clients are counted as plain ones are."""

from concurrent.futures import ThreadPoolExecutor

from support.host import free_port, wait_until
from support.resp import encode

EXTRA_THREADS = ["--io-threads", 2, "--io-threads-do-reads", "yes"]


def assert_nothing_unseen(report):
    report.assert_complete()
    for entry in report.json["servers"]:
        assert entry["coverage"]["encrypted_bytes"] == 0


def test_counts_replies_and_clients(flavour, hook, start_server, watch_tls):
    server = start_server("--bind", "127.0.0.1", "::1")
    old = server.connect_tls()
    old.call("SET", "present", "12345")
    agent = watch_tls(server)
    new, plain = server.connect_tls("::1"), server.connect()
    for _ in range(50):
        old.call("GET", "present")
        new.pipeline([["GET", "present"], ["GET", "absent"], ["LPUSH", "present", "x"]])
        plain.call("GET", "plain")
    large = "v" * 1_000_000
    new.pipeline([["SET", "large", large], ["GET", "large"], ["GET", "after-large"]])
    old.pipeline([["GET", "pipelined"]] * 3000)

    report = agent.report()
    assert report.counts == {
        "present": 150,
        "absent": 50,
        "plain": 50,
        "large": 2,
        "after-large": 1,
        "pipelined": 3000,
    }
    keys = report.keys
    assert keys["present"]["clients"] == {"127.0.0.1": 50, "::1": 100}
    assert (keys["present"]["misses"], keys["present"]["errors"]) == (0, 50)
    assert (keys["absent"]["misses"], keys["pipelined"]["misses"]) == (50, 3000)
    assert keys["large"]["bytes_in"] == len(encode("SET", "large", large) + encode("GET", "large"))
    assert keys["large"]["bytes_out"] == len(f"+OK\r\n$1000000\r\n{large}\r\n")
    assert report.coverage["unpaired_replies"] == 0
    assert_nothing_unseen(report)


def test_io_threads(flavour, start_server, watch_tls):
    server = start_server(*EXTRA_THREADS)
    agent = watch_tls(server)

    def ask(client):
        for _ in range(40):
            client.pipeline([["GET", "shared"]] * 4)

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(ask, [server.connect_tls() for _ in range(12)]))
    report = agent.report()
    assert report.counts == {"shared": 1920}
    assert report.keys["shared"]["misses"] == 1920
    assert_nothing_unseen(report)


def test_short_connections_carry_nothing_over(server, watch_tls):
    agent = watch_tls(server)
    for _ in range(20):
        with server.connect_tls() as client:
            client.exchange(encode("GET", "whole") + b"*2\r\n$3\r\nGET\r\n$9\r\ncut", 1)
        with server.connect() as client:
            client.call("GET", "plain")
    assert agent.report().counts == {"whole": 20, "plain": 20}


def test_replication_is_not_client_load(start_server, watch_tls):
    primary = start_server("--repl-diskless-sync-delay", 0)
    replica = start_server("--tls-replication", "yes")
    agent = watch_tls(primary, replica)
    replica.call("REPLICAOF", "127.0.0.1", primary.tls_port)
    wait_until(lambda: replica.info("replication")["master_link_status"] == "up", "the link")
    primary.connect_tls().pipeline([["SET", "copied", "v"]] * 1000 + [["WAIT", 1, 0]])

    report = agent.report()
    assert [(row["key"], row["count"]) for row in report.of(primary)["keys"]] == [("copied", 1000)]
    assert report.of(replica)["keys"] == []
    assert_nothing_unseen(report)


def test_the_cluster_bus_is_not_client_load(start_server, watch_tls):
    options = ["--cluster-enabled", "yes", "--tls-cluster", "yes", "--cluster-port"]
    bus_port = free_port()
    first, second = start_server(*options, bus_port), start_server(*options, free_port())
    agent = watch_tls(first, second)
    second.call("CLUSTER", "MEET", "127.0.0.1", first.tls_port, bus_port)
    for node in [first, second]:
        wait_until(
            lambda: b"cluster_stats_messages_pong_received" in node.call("CLUSTER", "INFO"),
            "the nodes to meet",
        )
    report = agent.report()
    for node in [first, second]:
        assert set(report.of(node)["command_mix"]) <= {"cluster", "ping"}
    assert_nothing_unseen(report)
