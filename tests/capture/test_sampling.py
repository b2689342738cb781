"""A key's chance of being sampled does not depend on its place, its size or its client.

At 1 run in 8, 6,000 runs give an estimate with a standard deviation of 3.4%. The tolerance is over
seven of those, and the biases looked for are larger still.
"""


import pytest

from support.resp import encode

pytestmark = pytest.mark.usefixtures("hook")

ONE_IN_EIGHT = ("--sample-every", 8)
RUNS = 6000


def assert_estimates(report, truth):
    assert report.counts == pytest.approx(truth, rel=0.25)
    assert report.coverage["sample_ratio"] < 0.5, "the traffic was not thinned"


def test_place_in_a_pipeline(server, watch):
    agent = watch(server, sampling=ONE_IN_EIGHT)
    client = server.connect()
    names = [f"place:{place}" for place in range(16)]
    stream = b"".join(encode("GET", name) for name in names)
    for _ in range(RUNS):
        client.exchange(stream, len(names))
    report = agent.report()
    assert_estimates(report, dict.fromkeys(names, RUNS))
    assert report.commands["get"] == pytest.approx(16 * RUNS, rel=0.25)
    assert report.coverage["sample_ratio"] == pytest.approx(1 / 8, rel=0.25)


def test_large_values_beside_small_ones(server, watch):
    agent = watch(server, sampling=ONE_IN_EIGHT)
    client = server.connect()
    large = encode("SET", "large", b"v" * 40_000)
    for _ in range(RUNS):
        client.exchange(encode("GET", "before") + large + encode("GET", "after"), 3)
        client.call("GET", "alone")
    report = agent.report()
    assert_estimates(report, dict.fromkeys(["before", "large", "after", "alone"], RUNS))
    assert report.keys["large"]["bytes_in"] == pytest.approx(RUNS * len(large), rel=0.25)


def test_endless_stream(server, watch):
    agent = watch(server, sampling=ONE_IN_EIGHT)
    # Eight commands a turn: taking every eighth would see one key only.
    turn = encode("SET", "often", "v" * 50) * 6 + encode("INCR", "seldom") + encode("GET", "rare")
    server.run_tool("redis-cli", "--pipe", stdin=turn * 50_000)
    assert_estimates(agent.report(), {"often": 300_000, "seldom": 50_000, "rare": 50_000})


def test_two_clients_in_lockstep(server, watch):
    agent = watch(server, sampling=ONE_IN_EIGHT)
    single, batching = server.connect(), server.connect(server.unix_socket)
    for _ in range(RUNS):
        single.call("GET", "shared")
        batching.exchange(encode("GET", "shared") * 4, 4)
    report = agent.report()
    assert_estimates(report, {"shared": 5 * RUNS})
    truth = {"127.0.0.1": RUNS, "unix": 4 * RUNS}
    assert report.keys["shared"]["clients"] == pytest.approx(truth, rel=0.25)
