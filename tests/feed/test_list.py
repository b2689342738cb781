"""The list and the channel. The stories mostly wait for leases, so all run at once."""

import base64
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from feed_rig import LIST, Rig, outlast_lease
from support.host import paused, wait_until


def agents_share_the_list(rig):
    first, second = rig.start_agent(), rig.start_agent()
    first_load = rig.heat(first, "both", "first")
    second_load = rig.heat(second, "both", "second")
    rig.wait_for_list(b"both", b"first", b"second")
    rig.wait_for_repeat(key="both", server=str(second.servers[0].port))
    first_load.close()
    rig.wait_for_event("cooled", key="both")
    rig.wait_for_list(b"both", b"second")
    second_load.close()
    rig.wait_for_list()
    assert len({event["agent"] for event in rig.events}) == 2
    assert rig.feed.call("DBSIZE") == 0


def a_dead_agents_keys_leave(rig):
    dying, living = rig.start_agent(), rig.start_agent()
    rig.heat(dying, "dead")
    rig.heat(living, "alive")
    rig.wait_for_list(b"dead", b"alive")
    dying.process.kill()
    rig.wait_for_list(b"alive")
    living.finish()
    assert rig.listed() == set()


def a_popped_entry_returns_only_for_a_new_spell(rig):
    first, second = rig.start_agent(), rig.start_agent()
    loads = [rig.heat(first, "k")]
    rig.wait_for_list(b"k")
    assert rig.pop() == b"k"
    loads.append(rig.heat(second, "k"))
    rig.wait_for_event("hot", server=str(second.servers[0].port))
    assert rig.feed.call("CLIENT", "KILL", "TYPE", "normal") == 2
    first.wait_for_log("publishing to", times=2)
    assert rig.listed() == set()
    since = len(rig.events)
    for load in loads:
        load.close()
    for agent in (first, second):
        rig.wait_for_event("cooled", since, server=str(agent.servers[0].port))
    rig.heat(first, "k")
    rig.wait_for_list(b"k")


def a_popped_entry_outlives_a_lapse(rig):
    agent = rig.start_agent()
    rig.heat(agent, "k")
    rig.wait_for_list(b"k")
    with paused(agent.process):
        assert rig.pop() == b"k"
        outlast_lease()
    rig.wait_for_repeat(key="k")
    assert [event["event"] for event in rig.events].count("hot") == 1
    assert rig.listed() == set()


def the_list_ends_with_the_last_agent(rig):
    agent = rig.start_agent()
    rig.heat(agent, "k")
    rig.wait_for_list(b"k")
    agent.process.kill()
    rig.wait_for_list()


def a_stalled_server_gets_the_list_but_no_stale_events(rig):
    agent = rig.start_agent()
    rig.heat(agent, "steady")
    rig.wait_for_list(b"steady")
    with paused(rig.feed.process):
        with rig.heat(agent, "brief"):
            agent.wait_for_log("brief", "hot")
        outlast_lease()
    agent.wait_for_log("publishing to", times=2)
    rig.wait_for_repeat(key="steady")
    assert rig.listed() == {b"steady"}
    assert {event["key"] for event in rig.events} == {"steady"}
    assert len(agent.log_lines("cannot publish", "in time")) == 1


def a_restart_brings_entries_back(rig):
    agent = rig.start_agent()
    rig.heat(agent, "k")
    saved = agent.folder / "dump.rdb"
    for options in [(), ("--dir", agent.folder)]:
        rig.wait_for_list(b"k")
        assert rig.pop() == b"k"
        rig.wait_for_repeat(key="k")
        rig.feed.call("SAVE")
        shutil.copy(rig.feed.folder / "dump.rdb", saved)
        rig.feed.process.kill()
        rig.feed.process.wait()
        rig.start_feed(*options, port=rig.feed.port)
    rig.wait_for_list(b"k")


def events_tell_a_spell(rig):
    agent = rig.start_agent("--duration", "1h")
    odd = b"a\xff\0\n"
    with rig.heat(agent, odd, b"", b"x" * 300):
        hot = rig.wait_for_event("hot", key="a\\xff\\x00\\x0a")
        assert rig.wait_for_event("hot", key_base64=None)["key"].startswith("xxxx")
        rig.wait_for_list(odd, b"")
        assert float(rig.feed.call("ZSCORE", LIST, odd)) > 0
        rig.wait_for_repeat(key=hot["key"])
    rig.wait_for_list()
    time.sleep(2.2)
    kinds = [event["event"] for event in rig.events if event["key"] == hot["key"]]
    assert [kind for kind in kinds if kind != "still_hot"][-3:] == ["rising", "hot", "cooled"]
    assert kinds[-1] == "cooled"
    assert " ".join(hot) == (
        "schema event time agent host server status rank kind name key key_base64 reasons score "
        "qps bytes_per_second cpu_share stall_seconds write_ratio miss_ratio onset advice"
    )
    assert base64.b64decode(hot["key_base64"]) == odd
    assert datetime.fromisoformat(hot["onset"]) <= datetime.fromisoformat(hot["time"])
    assert "rate" in hot["reasons"] and hot["qps"] > 50 and hot["advice"]
    assert (hot["write_ratio"], hot["miss_ratio"]) == (0, 1)


def a_watched_feed_does_not_feed_back(rig):
    agent = rig.start_agent(server=rig.feed)
    keys = [b"k%d" % number for number in range(20)]
    rig.heat(agent, LIST + ":other", "hotkey:leases", *keys)
    agent.wait_for_log("hotkey:leases", "hot")
    wait_until(lambda: len(rig.listed()) == 21, "every key but the feed's own")
    rig.wait_for_repeat(key="k0")
    before = rig.feed.command_calls()["eval"]
    rig.wait_for_repeat(key="k0")
    assert rig.feed.command_calls()["eval"] - before < 10
    assert not {LIST, "hotkey:leases"} & {event["key"] for event in rig.events}


STORIES = [
    agents_share_the_list,
    a_dead_agents_keys_leave,
    a_popped_entry_returns_only_for_a_new_spell,
    a_popped_entry_outlives_a_lapse,
    the_list_ends_with_the_last_agent,
    a_stalled_server_gets_the_list_but_no_stale_events,
    a_restart_brings_entries_back,
    events_tell_a_spell,
    a_watched_feed_does_not_feed_back,
]


def play(story, flavour):
    with Rig(flavour) as rig:
        rig.start_feed()
        story(rig)


@pytest.fixture(scope="module")
def runs(request):
    chosen = [item.callspec.params for item in request.session.items if item.path == request.path]
    with ThreadPoolExecutor(len(chosen)) as pool:
        started = {}
        for case in chosen:
            started[case["story"], case["feed"]] = pool.submit(play, case["story"], case["feed"])
            time.sleep(0.3)  # loading many agents at once would starve those that run
        yield started


@pytest.mark.parametrize("feed", ["debian", "redis-6.2"])
@pytest.mark.parametrize("story", STORIES)
def test_story(runs, story, feed):
    runs[story, feed].result()
