"""A spell's times, clients and advice are its own, not those of the run or the window."""

import re
import time

from incidents import A, B, KEY, UNTIL_STOPPED, background, reading, seconds_of, spells_of
from incidents import wait_for_entry, wait_until_cooled, wait_until_hot

from history.histories import wait_for_states
from support.load import Load


def blamed(advice):
    return re.findall(r"one client, ([\d.]+)", advice)


def test_the_client_that_brought_the_increase_is_named(server, start_agent):
    agent = start_agent(server, *UNTIL_STOPPED, "--json")
    with reading(server, [KEY], 800, A):
        time.sleep(4)
        with reading(server, [KEY], 6000, B):
            time.sleep(3)
            wait_until_hot(agent)
        time.sleep(3)
        report = agent.report()
    assert blamed(report.keys[KEY]["advice"]) == [B]
    (finding,) = report.server["findings"]
    assert (finding["name"], blamed(finding["advice"])) == (KEY, [B])


def test_two_spells_have_a_client_each(server, start_agent, tmp_path):
    run = start_agent(server, *UNTIL_STOPPED, "--json")
    service = start_agent(server, "--state-dir", tmp_path, listen=True)
    with background(server):
        with reading(server, [KEY], 9000, A):
            wait_until_hot(run, service)
        wait_until_cooled(run, service)
        with reading(server, [KEY], 2000, B):
            wait_until_hot(run, service, times=2)
            recorded = wait_for_states(tmp_path, "hot", "cooled")[::-1]
            entry = run.report().server

    addresses = [[client["address"] for client in spell["clients"]] for spell in recorded]
    assert (addresses, len(spells_of(entry))) == ([[A], [B]], 2)
    assert [list(spell["clients"]) for spell in spells_of(entry)] == [[A], [B]]
    for first, second in (recorded, spells_of(entry)):
        assert (blamed(first["advice"]), blamed(second["advice"])) == ([A], [B])
        assert first["peak_qps"] > 6000 and first["peak_qps"] > second["peak_qps"]
    assert [finding["state"] for finding in entry["findings"]] == ["hot", "cooled"]


def test_a_read_key_that_comes_to_be_written_is_write_hot(server, start_agent):
    agent = start_agent(server, *UNTIL_STOPPED, "--json")
    with reading(server, [KEY], 1200):
        (line,) = agent.wait_for_log(f'key "{KEY}" is hot')
        assert "advice: read-mostly" in line
        with Load(server, [("INCR", KEY)], 7000):
            time.sleep(3)
            report = agent.report()
    assert report.keys[KEY]["advice"].startswith("write-hot")
    (spell,) = spells_of(report.server)
    assert spell["advice"].startswith("write-hot")
    assert spell["commands"]["incr"] > spell["commands"]["get"]


def test_advice_follows_an_absent_key_that_is_set(server, start_agent):
    # In a window this long, the misses would outlast the test's patience.
    agent = start_agent(server, "--window", "5m", listen=True)

    def wait_for_advice(start, client):
        def given(entry):
            advice = [row.get("advice", "") for row in entry["keys"] if row["key"] == "new"]
            advice += [spell["advice"] for spell in spells_of(entry, "new")[-1:]]
            return [(it.startswith(start), blamed(it)) for it in advice] == [(True, [client])] * 2

        return wait_for_entry(agent, given, f"advice that starts with {start} and names {client}")

    with background(server):
        with reading(server, ["new"], 6000, A):
            wait_for_advice("absent", A)
            server.call("SET", "new", 1)
        with reading(server, ["new"], 3000, B):
            (finding,) = wait_for_advice("read-mostly", B)["findings"]
    assert finding["advice"].startswith("read-mostly")


def test_a_burst_ends_at_its_last_sign(server, start_agent, tmp_path):
    agent = start_agent(server, "--state-dir", tmp_path, listen=True)
    with background(server):
        began = time.time()
        with reading(server, [KEY], 6000):
            time.sleep(3)
            wait_until_hot(agent)
        stopped = time.time()
        (recorded,) = wait_for_states(tmp_path, "cooled")
        entry = wait_for_entry(agent, lambda entry: spells_of(entry)[0]["end"], "the end")
    (spell,) = spells_of(entry)
    # The detector judges half seconds, and takes three of them to be sure of an end.
    for start, end in [(spell["onset"], spell["end"]), (recorded["start"], recorded["end"])]:
        assert abs(seconds_of(end) - stopped) < 0.8
        assert abs(seconds_of(start) - began) < 1


def test_a_run_begun_during_a_spell_says_since_before(server, start_agent):
    server.call("SET", "later", 1)
    with reading(server, [KEY], 6000):
        text, data = [start_agent(server, *UNTIL_STOPPED, *more) for more in ([], ["--json"])]
        wait_until_hot(text, data)
        with reading(server, ["later"], 6000):
            wait_until_hot(text, data, key="later")
            printed, entry = text.finish(), data.report().server
    since = dict(re.findall(r"^HOT  (\S+).*?^  Since     (before )?\d", printed, re.M | re.S))
    assert since == {KEY: "before ", "later": ""}
    flags = {finding["name"]: finding["since_before"] for finding in entry["findings"]}
    assert flags == {KEY: True, "later": False}
