"""Costly commands at low rates are found, and named by what leads to the code."""

import re
from itertools import count

import pytest
from costs import SPIN, Repeat, for_each, key_cpu, looping, named, wait_for
from costs import wait_for_finding, wait_until_charged, walk

from support.host import wait_until
from support.load import Load
from support.names import SENSITIVE
from support.resp import encode

A, B = "127.0.0.2", "127.0.0.3"


@pytest.fixture
def crowded(start_server):
    server = start_server("--protected-mode", "no")
    for_each(server, 100_000, "'SET', 'user:' .. i, 1")
    return server


@pytest.mark.parametrize(
    "command, name",
    [("KEYS log:job:*", "keys log:job:*"), ("SCAN 0 COUNT 1000 MATCH x*", "scan x*")],
)
def test_a_walk_over_all_keys_is_named_with_its_glob_and_client(crowded, sample, command, name):
    agent = sample(crowded)
    with looping(crowded.connect(source=A), command.split()):
        finding = wait_for_finding(agent, "command", name)
    assert "cpu" in finding["reasons"] and list(finding["clients"]) == [A]
    assert "index set" in finding["advice"] and A in finding["advice"]


def test_a_glob_that_changes_with_each_call_is_one_finding(crowded, sample):
    agent, client, numbers = sample(crowded), crowded.connect(), count()
    with Repeat(lambda: client.call("KEYS", f"cart:{next(numbers)}:*")):
        wait_for_finding(agent, "command")
    assert named(agent.report().server) == [("command", "keys cart:*:*")]


def test_globs_are_masked_like_key_names(crowded, sample):
    name, secret = next(iter(SENSITIVE.items()))
    agent = sample(crowded)
    with looping(crowded.connect(), ("KEYS", f"{name}*")):
        wait_for_finding(agent, "command")
        public = agent.get("/metrics") + agent.get("/api/v1/report")
    assert ("command", f"keys {name}*") in named(agent.report().server)
    assert agent.log_lines("keys " + name.split(":")[0])
    assert secret not in public + agent.log


def test_a_script_is_named_with_its_key(server, sample):
    for_each(server, 100_000, "'ZADD', 'delayed', i, i")
    script = "return #redis.call('ZRANGE', KEYS[1], 0, -1)"
    agent = sample(server)
    with looping(server.connect(), ("EVAL", script, 1, "delayed")):
        finding = wait_for_finding(agent, "script")
    assert re.fullmatch("eval-[0-9a-f]{8}", finding["name"])
    assert finding["keys"] == ["delayed"] and "bounded" in finding["advice"]
    assert named(agent.report().server) == [("script", finding["name"])]


@pytest.mark.parametrize("flavour", ["redis-6.2", "redis-8.8", "valkey-9.1"])
def test_a_key_that_a_script_does_not_declare(flavour, start_server, sample):
    server = start_server()
    walk(server, "hidden")
    sha = server.call("SCRIPT", "LOAD", "return redis.call('LPOS', 'hidden', 'absent')").decode()
    agent = sample(server)
    with looping(server.connect(), ("EVALSHA", sha, 0)):
        assert wait_for_finding(agent, "script")["keys"] == ["hidden"]
    entry = agent.report().server
    assert named(entry) == [("script", sha)] and key_cpu(entry, "hidden") > 0


@pytest.mark.parametrize("flavour", ["redis-6.2"])  # it leaves the arguments in place
def test_a_script_in_a_transaction_is_not_charged_to_its_last_key(flavour, start_server, sample):
    server = start_server()
    walk(server, "hidden")
    agent = sample(server)
    with looping(server.connect(), ("EVAL", "redis.call('LPOS', 'hidden', 'absent')", 0)):
        wait_until_charged(agent, "hidden")
    script = ("EVAL", f"redis.call('GET', 'innocent') {SPIN}", 1, "declared", 300_000)
    with looping(server.connect(), ["MULTI"], script, ["EXEC"]):
        entry = wait_for(agent, lambda now: key_cpu(now, "declared") > 0.05, "the declared key")
    assert key_cpu(entry, "innocent") < key_cpu(entry, "declared") / 4


@pytest.mark.parametrize("flavour", ["valkey-9.1"])
def test_a_function_is_named(flavour, start_server, sample):
    server = start_server()
    walk(server)
    body = "function(keys) return redis.call('LPOS', keys[1], 'absent') end"
    server.call("FUNCTION", "LOAD", f"#!lua name=mail\nredis.register_function('search', {body})")
    agent = sample(server)
    with looping(server.connect(), ("FCALL", "search", 1, "inbox")):
        assert wait_for_finding(agent, "script", "search")["keys"] == ["inbox"]


def test_a_slow_key_gets_advice_without_being_hot(server, start_agent):
    for_each(server, 50_000, "'SADD', 'members', 'm' .. i")
    agent = start_agent(server, "--duration", "1h", "--hot-cpu", 0.9, listen=True)

    def advised(entry):
        return [row for row in entry["keys"] if "SSCAN" in row.get("advice", "")]

    with looping(server.connect(), ("SMEMBERS", "members"), pause=0.3):
        (row,) = advised(wait_for(agent, advised, "advice"))
    assert row["key"] == "members" and row["cpu_share"] > 0 and not row["hot"]
    assert "SCARD" in row["advice"]


def test_a_costly_key_outranks_a_busy_one_and_has_its_own_client(start_server, sample):
    server = start_server("--protected-mode", "no")
    costly = looping(server.connect(source=B), walk(server))
    agent = sample(server, "--hot-rate", 200, "--hot-rate-alone", 500)
    with Load(server, [("GET", "busy"), ("LLEN", "inbox")], 4000, source=A), costly:
        both = [("key", "inbox"), ("key", "busy")]
        entry = wait_for(
            agent,
            lambda now: named(now) == both and "cpu" in now["findings"][0]["reasons"],
            "the costly key to lead",
        )
    advice = entry["findings"][0]["advice"]
    assert "LPOS" in advice and B in advice and A not in advice
    assert entry["client_cpu"][B] > 4 * entry["client_cpu"].get(A, 0)


def stalls(entry):
    return [spell for spell in entry["spells"] if "stall" in spell["reasons"]]


def endless_script(server):
    server.connect().send(encode("EVAL", "while true do end", 0))


def wait_for_one_stall(agent, seconds):
    def is_long(entry):
        return any(stall["stall_seconds"] > seconds for stall in stalls(entry))

    (stall,) = stalls(wait_for(agent, is_long, f"a stall of {seconds} s"))
    assert stall["kind"] == "script" and "held the server" in stall["advice"]


def test_a_script_that_was_running_is_one_stall_before_and_after_it_yields(start_server, sample):
    server = start_server("--lua-time-limit", 2000)
    endless_script(server)
    wait_for_one_stall(sample(server), 3.5)
    assert server.connect().call("GET", "k").text.startswith("BUSY")


def test_a_script_that_was_already_yielding_is_one_stall(flavour, start_server, sample):
    server = start_server("--lua-time-limit", 50)
    endless_script(server)
    wait_until(lambda: server.connect().call("GET", "k"), "the server to refuse as busy")
    client = server.connect()
    with Repeat(lambda: client.pipeline([("GET", "k")] * 50), pause=0.001):
        wait_for_one_stall(sample(server), 1)


def test_a_long_pipeline_is_no_stall_but_a_long_transaction_is(flavour, start_server, sample):
    server = start_server()
    commands, client = [walk(server)] * 500, server.connect()
    agent = sample(server, "--stall", "100ms")
    with looping(client, *commands):
        wait_until_charged(agent, "inbox")
    assert stalls(agent.live_report().server) == []
    client.pipeline([["MULTI"], *commands, ["EXEC"]])
    wait_for(agent, stalls, "a stall")
