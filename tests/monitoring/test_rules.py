"""The rules under `promtool test rules`. Series have one sample a minute."""

import json
import re
import subprocess

import pytest

from support.host import ROOT

RULES = ROOT / "packaging/prometheus"
RUNBOOK = "file:///usr/share/doc/hotkeyd/docs/alerts.md#"
HOST = {"job": "cache", "instance": "a:9379", "team": "shop"}
SERVER = {**HOST, "server": "6379"}
KEY = {**SERVER, "key": 'a "b" {{ .Value }} \\x00'}
FAMILY = {**SERVER, "kind": "family", "name": "item:*"}
KEY_FINDING = {**SERVER, "kind": "key", "name": KEY["key"]}
SCAN = {**SERVER, "kind": "command", "name": "scan draft:*"}
NAMED = f'Key "{KEY["key"]}"'
WHERE = "a:9379 server 6379"


def selector(name, labels):
    return name + "{" + ",".join(f"{k}={json.dumps(v)}" for k, v in labels.items()) + "}"


def given(name, labels, values, **more):
    """A number stands for a steady value."""
    values = values if isinstance(values, str) else f"{values}x20"
    return {"series": selector(name, {**labels, **more}), "values": values}


def qps(values, **more):
    return given("redis_hotkey_qps", KEY, values, **more)


def hot(reason, values=1, **more):
    return given("redis_hotkey_hot", KEY, values, reason=reason, **more)


def finding(subject, reason, values=1):
    return given("redis_hotkey_finding", subject, values, reason=reason)


def costly(subject, lasting="x20"):
    cpu = given("redis_hotkey_finding_cpu_ratio", subject, f"0.6{lasting}")
    return [cpu, finding(subject, "cpu", f"1{lasting}")]


def yields(expression, minute, samples):
    samples = [{"labels": selector("", labels), "value": value} for labels, value in samples]
    return {"expr": expression, "eval_time": f"{minute}m", "exp_samples": samples}


def firing(minute, *names):
    """These alerts fire, once each, and no other."""
    expression = 'count by (alertname) (ALERTS{alertstate="firing"})'
    return yields(expression, minute, [({"alertname": name}, 1) for name in names])


@pytest.fixture
def check(tmp_path):
    def run(series, expressions, alerts=()):
        test = {"interval": "1m", "input_series": series, "promql_expr_test": expressions}
        files = [str(path) for path in RULES.glob("*.yml")]
        suite = {"rule_files": files, "tests": [{**test, "alert_rule_test": alerts}]}
        (tmp_path / "test.yml").write_text(json.dumps(suite))
        command = ["promtool", "test", "rules", tmp_path / "test.yml"]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


BYTES = [
    given("redis_hotkey_bytes_per_second", KEY, 10**7, direction=way) for way in ("in", "out")
]
MISSES = given("redis_hotkey_miss_ratio", KEY, 0.5)
SLOT = [
    given("redis_hotkey_slot_qps", SERVER, 3000, slot="7"),
    given("redis_hotkey_slot_hot", SERVER, 1, slot="7"),
]
COMMANDS = given("redis_hotkey_commands_total", SERVER, "0+60000x20", command="get")
UNSEEN = given("hotkeyd_unseen_ratio", SERVER, 0.5)
STALLED = "redis_hotkey_server_stalled_seconds_total"

# For each alert: what raises it and nothing else, then its labels, summary and description.
INCIDENTS = {
    "RedisHotKeyDetected": (
        [qps(3000), hot("rate"), hot("surge"), hot("bandwidth"), hot("misses"), MISSES]
        + [*BYTES, *SLOT, given("redis_hotkey_peak_qps", KEY, 4000), qps(900, server="6380")],
        {**KEY, "severity": "critical"},
        f"{NAMED} is hot on {WHERE}",
        "It gets 3000 requests a second.",
    ),
    "RedisCostlyFinding": (
        [*costly(SCAN), finding(SCAN, "stall", "1 stale")],
        SCAN,
        f'Costly command "scan draft:*" on {WHERE}',
        "It takes 60% of a core. The log has the advice.",
    ),
    "RedisRepeatedStalls": (
        [given(STALLED, SERVER, "0x8 2 2 4 4 4 4 4"), finding(SCAN, "stall", "_x13 1 stale")],
        SERVER,
        f"Repeated stalls on {WHERE}",
        "It kept all clients waiting in 3 of the last 10 minutes.",
    ),
    "RedisHotKeyBandwidth": (
        [qps(600), hot("bandwidth"), hot("misses"), MISSES, *BYTES],
        KEY,
        f"{NAMED} is heavy on {WHERE}",
        "It moves 20MB a second.",
    ),
    "RedisHotKeyMisses": (
        [qps(600), hot("misses"), MISSES, *BYTES],
        KEY,
        f"{NAMED} keeps missing on {WHERE}",
        "50% of its lookups find nothing.",
    ),
    "RedisHotKeyBurst": (
        [given("redis_hotkey_peak_qps", KEY, "_x14 9000 9000 stale")],
        {**KEY, "severity": "info"},
        f"{NAMED} had a burst on {WHERE}",
        "It peaked at 9000 requests a second, and has cooled.",
    ),
    "RedisHotKeyNewLevel": (
        [
            qps(650),
            given("redis_hotkey_peak_qps", KEY, "_x14 700 700"),
            given("redis_hotkey_ended", KEY, "_x14 1 1", state="usual"),
        ],
        {**KEY, "severity": "info"},
        f"{NAMED} has a new usual level on {WHERE}",
        "It has not cooled: 650 requests a second became its usual level.",
    ),
    "RedisHotKeyFamily": (
        [given("redis_hotkey_finding", FAMILY, 1, reason=why) for why in ("rate", "misses")],
        FAMILY,
        f'Keys "item:*" are hot on {WHERE}',
        "Many keys of this pattern are hot together. The log has the advice.",
    ),
    "HotkeydOutputFailing": (
        [
            given("hotkeyd_output_failing", HOST, 1, output="feed"),
            given("hotkeyd_output_failing", HOST, 0, output="history"),
        ],
        {**HOST, "output": "feed"},
        "hotkeyd on a:9379 cannot write its feed",
        "Detection goes on. The log gives the cause.",
    ),
    "RedisHotKeyAcrossFleet": (
        [qps(60, instance=f"{host}:9379") for host in range(20)],
        {"key": KEY["key"]},
        f"{NAMED} is hot across servers",
        "It gets 1200 requests a second in total, and is hot on no one server.",
    ),
    "RedisHotSlot": (
        SLOT,
        {**SERVER, "slot": "7"},
        f"Slot 7 is hot on {WHERE}",
        "It gets 3000 requests a second. No key stands out.",
    ),
    "RedisNodeHighLoad": (
        [given("redis_hotkey_server_cpu_ratio", SERVER, 0.9), qps(500)]
        + [finding(SCAN, "cpu"), finding(KEY_FINDING, "rate", 2)],
        SERVER,
        f"High load on {WHERE}",
        'It uses 90% of a core. Its first finding is the command "scan draft:*".',
    ),
    "HotkeydDown": (
        [given("up", HOST, "1 0x20"), given("hotkeyd_servers", HOST, "1 stale")]
        + [given("up", HOST, 0, instance="another-exporter:9100")],
        HOST,
        "hotkeyd on a:9379 does not answer",
        "Hot keys on this host go unnoticed.",
    ),
    "HotkeydNoServers": (
        [given("hotkeyd_servers", HOST, 0)],
        HOST,
        "hotkeyd on a:9379 watches no server",
        "Redis is not running there, or hotkeyd cannot find it.",
    ),
    "HotkeydLosingSamples": (
        [COMMANDS, UNSEEN, given("hotkeyd_lost_samples_total", SERVER, "0+60000x20")],
        SERVER,
        f"hotkeyd is losing samples of {WHERE}",
        "It drops 1000 commands a second, so rates are too low.",
    ),
    "HotkeydBlind": (
        [COMMANDS, UNSEEN, given("hotkeyd_lost_samples_total", SERVER, 0)],
        SERVER,
        f"hotkeyd cannot see all of {WHERE}",
        "50% of the traffic is unseen. The log gives the cause.",
    ),
    "HotkeydHotKeysUnnamed": (
        [given("redis_hotkey_hot_keys", SERVER, 1)],
        SERVER,
        f"Hot keys have no series on {WHERE}",
        "The hourly cap on new series is used up. The log names the keys.",
    ),
}


@pytest.mark.parametrize("name", INCIDENTS)
def test_an_incident_raises_its_own_alert_alone(check, name):
    series, labels, summary, description = INCIDENTS[name]
    texts = {"summary": summary, "description": description, "runbook_url": RUNBOOK + name.lower()}
    alert = {"exp_labels": {"severity": "warning", **labels}, "exp_annotations": texts}
    alerts = [{"alertname": name, "eval_time": "15m", "exp_alerts": [alert]}]
    check(series, [firing(0), firing(15, name)], alerts)


def test_every_alert_has_a_test_and_a_runbook():
    names = set(re.findall(r"- alert: (\w+)", (RULES / "alerts.yml").read_text()))
    assert names == set(INCIDENTS)
    assert names == set(re.findall(r"^### (\w+)$", (ROOT / "docs/alerts.md").read_text(), re.M))


def test_a_change_of_reason_does_not_flap_and_the_end_is_no_burst(check):
    series = [qps(3000), hot("surge", "1x3 stale"), hot("rate", "_x4 1x3 stale")]
    series.append(given("redis_hotkey_peak_qps", KEY, "4000x9 stale"))
    lasting = [firing(minute, "RedisHotKeyDetected") for minute in range(1, 8)]
    check(series, lasting + [firing(minute) for minute in range(8, 12)])


def test_a_costly_key_raises_one_alert_and_its_end_is_no_burst(check):
    series = [*costly(KEY_FINDING, "x5 stale"), qps(40), MISSES, *BYTES]
    series += [hot(reason, "1x5 stale") for reason in ("cpu", "bandwidth", "misses")]
    series.append(given("redis_hotkey_peak_qps", KEY, "40x7 stale"))
    lasting = [firing(minute, "RedisCostlyFinding") for minute in range(1, 6)]
    check(series, lasting + [firing(minute) for minute in range(6, 10)])


def test_a_costly_key_that_pages_raises_nothing_more(check):
    series = [*costly(KEY_FINDING), finding(KEY_FINDING, "rate"), qps(3000), hot("rate")]
    check(series, [firing(5, "RedisHotKeyDetected")])


def test_a_costly_family_raises_one_alert(check):
    check([*costly(FAMILY), finding(FAMILY, "rate")], [firing(5, "RedisCostlyFinding")])


def test_one_stall_is_not_repeated(check):
    series = [given(STALLED, SERVER, "0 0 5x20"), finding(SCAN, "stall", "_ _ 1 stale")]
    check(series, [firing(minute) for minute in range(12)])


def test_a_key_that_keeps_stalling_is_no_burst(check):
    series = [given(STALLED, SERVER, "0+2x20"), hot("stall", "_x4 1 stale")]
    series.append(given("redis_hotkey_peak_qps", KEY, "_x4 2x2 stale"))
    check(series, [firing(minute, "RedisRepeatedStalls") for minute in range(4, 8)])


def test_a_spell_too_short_to_page_is_a_burst(check):
    series = [qps(3000), hot("rate", "1 stale"), given("redis_hotkey_peak_qps", KEY, "9x2 stale")]
    check(series, [firing(0), firing(1, "RedisHotKeyBurst"), firing(3)])


def test_a_target_that_never_answered_is_known_by_its_job(check):
    check([given("up", HOST, 0, job="hotkeyd")], [firing(5, "HotkeydDown")])


def test_sums_keep_clusters_apart_and_leave_out_the_capped_series(check):
    series = [qps(400, server=name, redis_cluster=name[0]) for name in ("a1", "a2", "b1")]
    series += [qps(900, server=name, key="\\capped") for name in "12"]
    sums = [({"key": KEY["key"], "redis_cluster": c}, v) for c, v in (("a", 800), ("b", 400))]
    check(series, [firing(15), yields("key:redis_hotkey_qps:top100 + 0", 15, sums)])


def test_skew_is_the_busiest_live_server_over_the_mean(check):
    series = []
    for server, step, up in (("1", 600, 1), ("2", 1800, 1), ("3", 0, 0)):
        labels = {**SERVER, "server": server}
        series.append(given("redis_hotkey_commands_total", labels, f"0+{step}x20", command="get"))
        series.append(given("hotkeyd_server_up", labels, up))
    check(series, [yields("redis_cluster:redis_hotkey_commands:skew + 0", 10, [({}, 1.5)])])
