"""Why a key is hot, who makes it so and what to do, in the report and in the metrics."""

from support.agent import Report
from support.host import wait_until
from support.load import Load
from support.metrics import assert_valid, by_label, series
from support.names import SENSITIVE
from support.replies import store
from support.server import spare_ports


def reasons_in(scrape):
    return {(labels["key"], labels["reason"]) for labels, _ in series(scrape, "redis_hotkey_hot")}


def test_bandwidth_misses_and_a_looping_client(server, start_agent, cleanup):
    store(server, video=1_000_000, flags=10)
    agent = start_agent(server, "--exact", "--window", "2s", listen=True)
    looping = Load(server, [["GET", "flags"]], rate=8000)
    looping.connection.pipeline([["CLIENT", "SETNAME", "checkout"], ["SELECT", 0]])
    cleanup.enter_context(looping)
    for number in range(9):
        polite = Load(server, [["GET", "flags"]], rate=20)
        polite.connection.call("CLIENT", "SETNAME", f"worker-{number}")
        cleanup.enter_context(polite)
    cleanup.enter_context(Load(server, [["GET", "video"]], rate=50))
    cleanup.enter_context(Load(server, [["GET", "deleted"]], rate=800))
    causes = {("video", "bandwidth"), ("deleted", "misses"), ("flags", "rate")}

    def explained():
        scrape, keys = agent.get("/metrics"), agent.live_report().keys
        reported = {(name, reason) for name, row in keys.items() for reason in row["reasons"]}
        return causes <= reasons_in(scrape) & reported and (scrape, keys)

    scrape, keys = wait_until(explained, "three keys to be hot, each for its reason")
    assert_valid(scrape)
    assert keys["video"]["reasons"] == ["bandwidth"]
    assert keys["video"]["advice"].startswith("large: 1 MB a request")
    assert keys["deleted"]["advice"].startswith("absent: 100% of reads miss")
    assert keys["flags"]["reasons"] == ["rate"]
    assert keys["flags"]["advice"].startswith("read-mostly")
    assert "one client, checkout, sends" in keys["flags"]["advice"]
    assert by_label(scrape, "redis_hotkey_miss_ratio", "key") == {
        "video": 0,
        "deleted": 1,
        "flags": 0,
    }
    for metric, label, value in [
        ("client_name", "client_name", "checkout"),
        ("client", "client", "127.0.0.1"),
        ("command", "command", "get"),
        ("database", "database", "0"),
    ]:
        rows = series(scrape, f"redis_hotkey_key_{metric}_qps")
        assert [labels[label] for labels, _ in rows if labels["key"] == "flags"] == [value]
    agent.wait_for_log('"video" is hot', "advice: large")


def test_hot_slot_and_dominant_pattern_without_a_hot_key(start_server, start_agent):
    options = ("--cluster-enabled", "yes", "--cluster-allow-reads-when-down", "yes")
    server = start_server(*options, port=spare_ports(1)[0])
    server.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    agent = start_agent(server, "--exact", "--window", "2s", listen=True)
    friends = [["GET", f"friends:{number}"] for number in range(100_000)]
    tagged = [["GET", f"{{t}}:{number}"] for number in range(10_000)]
    slot = 15891  # CLUSTER KEYSLOT t

    def flagged():
        scrape, report = agent.get("/metrics"), agent.live_report().server
        flags = [
            list(by_label(scrape, "redis_hotkey_slot_hot", "slot")),
            list(by_label(scrape, "redis_hotkey_pattern_dominant", "pattern")),
            [row["slot"] for row in report["slots"] if row["hot"]],
            [row["pattern"] for row in report["patterns"] if row["dominant"]],
        ]
        return flags == [[str(slot)], ["friends:*"], [slot], ["friends:*"]] and (scrape, report)

    with Load(server, friends, rate=6000), Load(server, tagged, rate=3000):
        scrape, report = wait_until(flagged, "the slot and the pattern")
    assert_valid(scrape)
    assert 'key="' not in scrape
    assert [(spell["kind"], spell["name"]) for spell in report["spells"]] == [("slot", str(slot))]


def test_patterns_hide_what_masking_hides(server, watch):
    # No digit marks these as variable, so only masking can.
    secrets = SENSITIVE | {"token:qZkLmXvTbRwYcNdHsJpGfKxW": "RwYcNdHsJpGfKxW"}
    agent = watch(server, listen=True)
    server.connect().pipeline([["GET", name] for name in [*secrets, "user:123:cart"]] * 200)

    def all_counted():
        scrape, text = agent.get("/metrics"), agent.get("/api/v1/report")
        counted = sum(row["count"] for row in Report(text).server["patterns"])
        return counted == 200 * (len(secrets) + 1) and 'pattern="' in scrape and scrape + text

    served = wait_until(all_counted, "the patterns")
    assert [secret for secret in secrets.values() if secret in served] == []
    patterns = {row["pattern"] for row in agent.report().server["patterns"]}
    assert patterns == {"session:*", "order:*", "user:*", "jwt:*", "token:*", "user:*:cart"}
