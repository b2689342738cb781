"""Only evidence ends a spell: a pause, a stall and an exit are not cooling."""

import time

import pytest
from incidents import KEY, UNTIL_STOPPED, background, during, named, publishing, reading
from incidents import seconds_of, spells_of, until_killed, wait_for_entry, wait_until_hot

from history.histories import spells, wait_for_states
from support.host import wait_until
from support.resp import encode


def events(rig):
    return [event["event"] for event in rig.events if event["key"] == KEY]


def warned(entry, words):
    return any(words in warning for warning in entry["warnings"])


def test_a_spell_is_held_while_the_agent_pauses(server, start_agent, rig, tmp_path):
    options = ("--max-cpu", "0.0005", "--state-dir", tmp_path, *publishing(rig))
    with reading(server, [KEY], 8000):
        agent = start_agent(server, *options, listen=True)
        wait_until_hot(agent)
        agent.wait_for_log("paused for")
        wait_for_states(tmp_path, "hot")
        for _ in during(4):
            assert agent.log_lines(KEY, "cooled") == []
        entry = agent.live_report().server
        assert [spell["state"] for spell in spells(tmp_path)] == ["hot"]
        assert "hot" in events(rig) and "cooled" not in events(rig)
    assert [(spell["state"], spell["end"]) for spell in spells_of(entry)] == [("hot", None)]
    assert (entry["status"], named(entry["findings"])) == ("hot", [("key", KEY)])


def sleep(server):
    server.call("DEBUG", "SLEEP", 2.5)


def loop(server):
    """The server reads nothing, not even SCRIPT KILL, until the script's time limit."""
    server.call("CONFIG", "SET", "lua-time-limit", 2500)
    server.connect().send(encode("EVAL", "while true do end", 0))
    killer = server.connect()
    wait_until(lambda: killer.call("SCRIPT", "KILL") == b"OK", "the script to be killed")


@pytest.mark.parametrize("stall", [sleep, loop])
def test_a_spell_is_held_while_the_server_stalls(stall, server, start_agent, tmp_path):
    run = start_agent(server, *UNTIL_STOPPED, "--json")
    service = start_agent(server, "--state-dir", tmp_path, listen=True)
    with reading(server, [KEY], 6000):
        wait_until_hot(run, service)
        stall(server)
        for _ in during(1):
            assert service.log_lines(KEY, "cooled") == run.log_lines(KEY, "cooled") == []
        service.wait_for_log(f"server {server.port}: status: stalled")
        live = wait_for_entry(service, lambda entry: entry["status"] != "stalled", "progress")
        final = run.report().server
        assert [spell["state"] for spell in spells(tmp_path) if spell["kind"] == "key"] == ["hot"]
    assert final["status"] == "stalled"
    for entry in (live, final):
        assert warned(entry, "stalled")
        assert [(spell["state"], spell["end"]) for spell in spells_of(entry)] == [("hot", None)]


def test_an_exit_ends_a_spell_as_unwatched_and_outlives_a_restart(
    server, start_server, start_agent, rig, tmp_path
):
    options = ("--state-dir", tmp_path, *publishing(rig))
    agent = start_agent(server, *options, ports=[server.port], listen=True)
    with until_killed(server, reading(server, [KEY], 6000)):
        wait_for_states(tmp_path, "hot")
        before = agent.live_report().server
        killed = time.time()
    wait_until(lambda: spells(tmp_path)[0]["end"], "the spell to end")
    assert [spell["state"] for spell in spells(tmp_path)] == ["unwatched"]
    agent.wait_for_log(KEY, "unwatched")
    agent.wait_for_log(f"server {server.port}: status: exited")
    rig.wait_for_event("unwatched", name=KEY)
    exited = wait_for_entry(agent, lambda entry: entry["status"] == "exited", "the exit")
    assert before["last_exit"] is None
    assert killed - 1 < seconds_of(exited["last_exit"]) < time.time() + 1
    assert warned(exited, "exited at") and exited["findings"] == []
    assert [spell["state"] for spell in spells_of(exited)] == ["unwatched"]

    successor = start_server(port=server.port)
    with background(successor):
        restarted = wait_for_entry(
            agent,
            lambda entry: (entry["pid"], entry["status"]) == (successor.pid, "calm"),
            "the new process to be calm",
        )
    assert restarted["last_exit"] == exited["last_exit"] and warned(restarted, "exited at")
    assert agent.log_lines(KEY, "cooled") == [] and "cooled" not in events(rig)
