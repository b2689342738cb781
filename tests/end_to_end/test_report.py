"""The report of a --duration run, as a table and as JSON."""

import re
import signal

import pytest

from support.agent import Report
from support.host import PATIENCE
from support.names import AWKWARD, CUT_CHINESE
from support.resp import encode

TRAFFIC = [["GET", "product:12345"]] * 590 + [["SET", "product:12345", "v"]] * 10
TRAFFIC += [["GET", "second"]] * 300 + [["INCR", "third"]] * 100


def test_json(server, watch):
    agent = watch(server)
    server.connect().pipeline(TRAFFIC)
    report = agent.report()
    assert report.json["schema"] == 1
    assert report.server["server"] == str(server.port)
    assert report.server["pid"] == server.pid
    assert report.server["commands"] == sum(report.commands.values())
    assert [report.commands[name] for name in ["get", "set", "incr"]] == [890, 10, 100]
    assert report.coverage.keys() >= {"unpaired_replies", "encrypted_bytes"}
    assert report.server.keys() >= {"patterns", "slots"}
    report.assert_complete()

    assert list(report.counts.items()) == [("product:12345", 600), ("second", 300), ("third", 100)]
    key = report.keys["product:12345"]
    assert key.keys() >= {"qps", "misses", "errors", "bytes_out", "hot", "reasons", "state"}
    assert key["share"] == pytest.approx(0.6)
    assert (key["reads"], key["writes"]) == (590, 10)
    assert key["bytes_in"] == sum(len(encode(*words)) for words in TRAFFIC[:600])
    assert key["slot"] == 375
    assert key["commands"] == {"get": 590, "set": 10}
    assert key["clients"] == {"127.0.0.1": 600}


def test_report_names_the_forced_hook(hook, server, watch):
    assert watch(server).report().json["hook"] == hook


def test_run_ends_by_itself(server, start_agent):
    agent = start_agent(server, "--duration", "3s", "--json", "--exact")
    server.connect().pipeline(TRAFFIC)
    assert agent.process.wait(PATIENCE) == 0
    report = Report(agent.output)
    seconds = report.json["duration_seconds"]
    assert 2.9 <= seconds < PATIENCE
    key = report.keys["second"]
    assert key["count"] == 300
    assert key["qps"] == pytest.approx(300 / seconds, rel=0.1)
    assert (key["hot"], key["reasons"]) == (False, [])


def test_sigterm_ends_the_run_with_its_report(server, watch):
    agent = watch(server)
    server.connect().call("GET", "k")
    assert Report(agent.finish(signal.SIGTERM)).counts == {"k": 1}


def test_keys_are_the_top_by_count_and_by_bytes(server, start_agent):
    agent = start_agent(server, "--duration", "1h", "--json", "--exact", "--top", 1)
    server.connect().pipeline([*TRAFFIC, ["SET", "heavy", b"v" * 500_000]])
    assert list(agent.report().counts.items()) == [("product:12345", 600), ("heavy", 1)]


def test_table(server, start_agent):
    agent = start_agent(server, "--duration", "1h", "--exact")
    server.connect().pipeline(TRAFFIC)
    table = agent.finish()
    assert str(server.port) in table
    assert table.index("product:12345") < table.index("second") < table.index("third")
    row = next(line for line in table.splitlines() if "product:12345" in line)
    assert re.search(r"\b60(\.0+)?%", row)


def test_names_cannot_control_the_terminal(server, start_agent):
    agent = start_agent(server, "--duration", "1h", "--exact")
    server.connect().pipeline([["GET", name] for name in [*AWKWARD, CUT_CHINESE]])
    table = agent.finish()
    assert table.replace("\n", "").isprintable()
    assert [text for text in [*AWKWARD.values(), "热热热"] if text not in table] == []


def test_command_line_wins_over_the_configuration_file(server, start_agent, tmp_path):
    path = tmp_path / "hotkeyd.toml"
    path.write_text('top = 1\nhook = "syscall"\nexact = true\n')
    agent = start_agent(server, "--duration", "1h", "--json", "--config", path, "--top", 2)
    server.connect().pipeline(TRAFFIC)
    report = agent.report()
    assert report.json["hook"] == "syscall"
    assert report.counts == {"product:12345": 600, "second": 300}
