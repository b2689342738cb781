"""Real clients: the agent's tally of commands equals the server's own."""

import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import redis

import support
from support.host import ROOT
from support.resp import encode

pytestmark = pytest.mark.usefixtures("hook")

ROUNDS = 300
NODE_MODULES = ROOT / "build/node/node_modules"


@pytest.fixture
def reconcile(server, watch):
    """Runs `traffic`, compares with INFO commandstats and returns the count of each key."""

    def run(traffic):
        agent = watch(server)
        traffic()
        by_server = Counter(server.command_calls())
        report = agent.report()
        by_agent = Counter(report.commands)
        for name in ["info", "ping"]:  # the test's own, some of them outside the agent's run
            del by_server[name], by_agent[name]
        assert by_agent == by_server
        report.assert_complete()
        return report.counts

    return run


def test_redis_py(server, reconcile):
    def traffic():
        with redis.Redis("127.0.0.1", server.port, db=3, client_name="application") as client:
            script = client.register_script("return 1")
            for _ in range(ROUNDS):
                client.set("text", "v" * 10_000, ex=60)
                client.pipeline().incr("counter").zadd("ranking", {"member": 1}).execute()
                client.pipeline(transaction=False).mget("text", "absent").get("text").execute()
            client.script_load(script.script)
            script(keys=["scripted"], args=["argument"])

    once = dict.fromkeys(["counter", "ranking", "absent"], ROUNDS)
    assert reconcile(traffic) == {"text": 3 * ROUNDS, "scripted": 1, **once}


def test_ioredis(server, reconcile):
    if not (NODE_MODULES / "ioredis").exists():
        pytest.skip("ioredis is not installed; run ./dev deps")
    script = Path(support.__file__).with_name("ioredis_client.js")

    def traffic():
        command = ["node", script, str(server.port), str(ROUNDS)]
        environment = {**os.environ, "NODE_PATH": str(NODE_MODULES)}
        subprocess.run(command, env=environment, check=True, timeout=60)

    once = dict.fromkeys(["absent", "hash", "scripted"], ROUNDS)
    assert reconcile(traffic) == {"text": 2 * ROUNDS, "counter": 2 * ROUNDS, **once}


def test_redis_cli_pipe(server, reconcile):
    stream = (encode("SET", "array", "v" * 100) + b"INCR inline\r\n") * 5000
    counts = reconcile(lambda: server.run_tool("redis-cli", "--pipe", stdin=stream))
    assert counts == {"array": 5000, "inline": 5000}


@pytest.mark.parametrize("depth", [1, 16])
def test_redis_benchmark(server, reconcile, depth):
    options = ["-n", 1600, "-c", 10, "-P", depth, "-t", "set,get,incr,lpush,hset,mset"]
    counts = reconcile(lambda: server.run_tool("redis-benchmark", *options))
    calls = server.command_calls()
    assert counts == {
        "key:__rand_int__": calls["set"] + calls["get"] + 10 * calls["mset"],
        "counter:__rand_int__": calls["incr"],
        "mylist": calls["lpush"],
        "myhash": calls["hset"],
    }
