"""From traffic on three servers to a notification and the dashboards."""

import json
import re
from string import Template

from monitoring_stack import Stack
from support.host import ROOT, wait_until
from support.load import Load

HOT = 'product:"1" {{ $value }} <b>'


def assert_dashboard_has_data(stack, path, server):
    dashboard = json.loads(path.read_text())
    values = {"__range": "1h", "__rate_interval": "1m"}
    for variable in dashboard["templating"]["list"]:
        if variable["type"] != "query":
            continue
        query = Template(variable["query"]).substitute(values)
        series, label = re.fullmatch(r"label_values\((.+), (\w+)\)", query).groups()
        choices = stack.ask(f"label/{label}/values", {"match[]": series})
        assert len(choices) == {"instance": 1, "server": 3}[label]
        values[variable["name"]] = server if label == "server" else choices[0]
    assert dashboard["panels"]
    for panel in dashboard["panels"]:
        (target,) = panel["targets"]
        query = Template(target["expr"]).substitute(values)
        wait_until(lambda: stack.query(query), f"data for {panel['title']}: {query}")


def test_hot_keys_reach_the_receiver_and_the_dashboards(
    start_server, start_agent, cleanup, tmp_path
):
    servers = [start_server() for _ in range(3)]
    # With --top 1 and a busier key on each server, only a candidate's series shows `spread`.
    agent = start_agent(
        servers, "--window", "3s", "--top", 1, "--exact", "--hot-cpu", 0.05, listen=True
    )
    stack = Stack(cleanup, tmp_path, agent)
    for server in servers:
        local = f"local:{server.port}"
        server.call("MSET", HOT, "v", "spread", "v", local, "v")
        commands = [("GET", "spread")] * 2 + [("GET", local)] * 3
        commands += [("GET", f"item:{number}") for number in range(2)]
        cleanup.enter_context(Load(server, commands, rate=1400))

    label = str(servers[0].port)
    with Load(servers[0], [("GET", HOT)], rate=8000):
        page = stack.wait_for_notice("RedisHotKeyDetected", "firing")
        assert (page["labels"]["key"], page["labels"]["server"]) == (HOT, label)
        assert HOT in page["annotations"]["summary"]
        assert [row["metric"]["key"] for row in stack.query("redis_hotkey_qps > 1000")] == [HOT]

        fleet = stack.wait_for_notice("RedisHotKeyAcrossFleet", "firing")
        assert fleet["labels"]["key"] == "spread"
        assert len(stack.query('redis_hotkey_qps{key="spread"} < 1000')) == 3
        assert not stack.query('redis_hotkey_share_ratio{key="spread"}')

        servers[0].call("RPUSH", "inbox", *range(100_000))
        with Load(servers[0], [("LPOS", "inbox", "absent")], rate=300):
            costly = stack.wait_for_notice("RedisCostlyFinding", "firing")
            assert (costly["labels"]["kind"], costly["labels"]["name"]) == ("key", "inbox")
            for name in ("fleet", "server"):
                path = ROOT / f"packaging/grafana/hotkeyd-{name}.json"
                assert_dashboard_has_data(stack, path, label)

    assert stack.wait_for_notice("RedisHotKeyDetected", "resolved")["labels"] == page["labels"]
    about_the_key = [alert["labels"] for alert in stack.notified if HOT in alert["labels"].values()]
    assert all(labels == page["labels"] for labels in about_the_key)
