"""What is a finding, and what is not."""

import json

from incidents import A, KEY, TAGGED, TAGGED_SLOT, UNTIL_STOPPED, USERS, background, during, fill
from incidents import named, reading, text_verdict, wait_for_entry, wait_for_findings
from incidents import wait_until_cooled, wait_until_hot

from support.agent import run_to_end
from support.host import wait_until
from support.load import Batches
from support.metrics import by_label, series


def hot_slots(entry):
    return [row["slot"] for row in entry["slots"] if row["hot"]]


def test_an_absent_key_among_busier_keys_is_hot_everywhere(server, start_agent):
    busy = USERS[:200]
    fill(server, busy)
    agent = start_agent(server, "--exact", "--busy-rate", 40, listen=True)
    with reading(server, busy, 150 * len(busy)), reading(server, ["gone"], 80, A):
        wait_until_hot(agent, key="gone")
        wait_until(lambda: "gone" in agent.live_report().keys, "a row for the key")
        entry = wait_for_findings(agent, ("key", "gone"))
        row, scrape = agent.live_report().keys["gone"], agent.get("/metrics")
        (overview,) = json.loads(agent.get("/api/v1/servers"))["servers"]
    (finding,) = entry["findings"]
    assert (row["hot"], row["state"]) == (True, "hot")
    assert (overview["hot_keys"], overview["status"]) == (1, "hot")
    assert by_label(scrape, "redis_hotkey_hot", "key") == {"gone": 1}
    assert by_label(scrape, "redis_hotkey_finding", "name") == {"gone": 1}
    assert list(finding["clients"]) == [A]
    assert finding["advice"].startswith("absent") and row["advice"].startswith("absent")


def test_one_batch_a_second_is_hot(server, start_agent):
    agent = start_agent(server, listen=True)
    with Batches(server, [("GET", KEY)], 7000):
        wait_until_hot(agent)
        wait_for_findings(agent, ("key", KEY))
        for _ in during(2):
            assert named(agent.live_report().server["findings"]) == [("key", KEY)]
        assert agent.log_lines(KEY, "cooled") == []


def test_many_hot_keys_are_one_family(server, start_agent):
    items = [f"item:{number}" for number in range(30)]
    fill(server, items)
    agent = start_agent(server, "--exact", "--hot-rate-alone", 100, listen=True)
    with reading(server, items, 300 * len(items)):
        agent.wait_for_log(f'server {server.port}: family "item:*" is hot at')
        entry = wait_for_entry(
            agent,
            lambda entry: [set(each["keys"]) for each in entry["findings"]] == [set(items)],
            "one finding that covers every key",
        )
        ranks = by_label(agent.get("/metrics"), "redis_hotkey_finding", "name")
    assert named(entry["findings"]) == [("family", "item:*")]
    assert entry["status"] == "hot" and "item:*" in entry["headline"]
    assert ranks == {"item:*": 1}


def test_a_large_key_has_a_score(server, start_agent):
    server.call("SET", KEY, b"v" * 20_000_000)
    agent = start_agent(server, "--exact", listen=True)

    def hot_row():
        row = agent.live_report().keys.get(KEY)
        return row and row["hot"] and row

    with reading(server, [KEY], 5):
        row = wait_until(hot_row, "the key to be hot")
        assert row["score"] > 0.1  # its requests alone come to 0.002
        (finding,) = wait_for_findings(agent, ("key", KEY))["findings"]
    assert finding["score"] > 0.1
    assert finding["reasons"] == ["bandwidth"] and finding["advice"].startswith("large")


def test_even_load_over_one_pattern_is_calm(server, start_agent):
    fill(server, USERS)
    agent = start_agent(server, listen=True)
    with reading(server, USERS, 4000):
        text = run_to_end("--pid", server.pid, "--duration", "2.5s").stdout
        entry = agent.live_report().server
    assert "user:*" in text and "DOMINANT" not in text
    status, headline, findings = text_verdict(text)
    assert (status, findings) == ("calm", []) and "No hot keys" in headline
    assert (entry["status"], entry["spells"], entry["warnings"]) == ("calm", [], [])


def test_a_standalone_server_has_no_hot_slot_and_no_use_for_copies(server, start_agent):
    fill(server, TAGGED)
    agent = start_agent(server, *UNTIL_STOPPED, "--json", "--exact")
    with reading(server, TAGGED, 6000), reading(server, [KEY], 3000):
        wait_until_hot(agent)
        report = agent.report()
    advice = report.keys[KEY]["advice"]
    assert (hot_slots(report.server), "copies" in advice) == ([], False)
    assert advice.startswith("read-mostly")
    assert named(report.server["findings"]) == [("key", KEY)]
    assert report.server["cluster"] is False


def test_even_load_over_one_tag_is_a_hot_slot_on_a_cluster_node(node, start_agent):
    agent = start_agent(node, listen=True)
    with reading(node, TAGGED, 6000):
        entry = wait_for_findings(agent, ("slot", TAGGED_SLOT))
        agent.wait_for_log(f'server {node.port}: slot "{TAGGED_SLOT}" is hot at')
    assert (entry["cluster"], entry["status"]) == (True, "hot")
    assert TAGGED_SLOT in entry["headline"]


def test_no_hot_slot_follows_a_hot_key(node, start_agent):
    agent = start_agent(node, listen=True)
    with background(node):
        with reading(node, [KEY], 8000):
            wait_until_hot(agent)
        wait_until_cooled(agent)
        wait_for_entry(agent, lambda entry: all(s["end"] for s in entry["spells"]), "the end")
        for _ in during(1.5):
            entry = agent.live_report().server
            assert hot_slots(entry) == []
            assert series(agent.get("/metrics"), "redis_hotkey_slot_hot") == []
            assert (entry["status"], entry["findings"]) == ("calm", [])
    assert entry["cluster"] is True
    assert named(entry["spells"]) == [("key", KEY)]
    assert agent.log_lines('slot "', "is hot") == []
