"""The page at / and the file of --html, under real load."""

import os
import re

import pytest
from browser import Browser

from support.agent import run_to_end
from support.host import wait_until
from support.load import Load
from support.names import AWKWARD, SENSITIVE

MARKUP = ["<script>", "</script><img src=x>", "<!--<script>"]
NAMES = [*MARKUP, *AWKWARD, *SENSITIVE]
SHOWN = {*MARKUP, *AWKWARD.values()} - {""}
TRAFFIC = [["GET", "<script>"]] * 100 + [["GET", name] for name in NAMES + MARKUP]
SPIN = """local start = redis.call('TIME')[1]
repeat for _ = 1, 1e6 do end until redis.call('TIME')[1] - start > tonumber(ARGV[1])"""


@pytest.fixture(scope="module")
def browser():
    started = Browser()
    yield started
    started.driver.quit()


def assert_names_are_masked_text(browser):
    assert SHOWN <= set(browser.texts("#rankings .name"))
    assert set(MARKUP) <= browser.plotted().keys()
    assert (len(browser.texts("script")), browser.texts("img")) == (3, [])
    assert [secret for secret in SENSITIVE.values() if secret in browser.text("html")] == []


def test_an_incident_from_verdict_to_outage(browser, start_server, start_agent, tmp_path):
    idle, busy = start_server(), start_server()
    agent = start_agent([idle, busy], "--exact", "--state-dir", tmp_path, listen=True)
    home = f"http://127.0.0.1:{agent.port}/"
    with Load(busy, TRAFFIC, rate=9000):
        browser.open(home)
        browser.wait_for("h1", f"is hot on {busy.port}")
        assert browser.texts("#verdict .name") == ["<script>"]
        assert "can be trusted" in browser.text(".trust")
        assert "127.0.0.1" in browser.text("#detail")
        assert browser.texts("#history .name") == ["<script>"]
        assert max(browser.plotted()["<script>"]) > 1000
        assert_names_are_masked_text(browser)
        assert [address for address in browser.requests() if not address.startswith(home)] == []
        wait_until(lambda: "<script>" in agent.request("/api/v1/history")[2], "the record")

        browser.click('#rankings button[data-value="<!--<script>"]')
        browser.run("scrollTo(0, 150); getSelection().selectAllChildren(byId('detail').firstChild)")
        clock = browser.text("#clock")
        wait_until(lambda: browser.text("#clock") != clock, "a refresh")
        assert browser.run("return [scrollY, `${getSelection()}`.trim()]") == [150, "<!--<script>"]

        browser.click(f'option[value="{idle.port}"]')
        browser.wait_for("h1", "No verdict")
        assert "No traffic was seen" in browser.text(".trust")
        assert f"{busy.port}: hot" in browser.text("#verdict nav")
    assert browser.complaints() == []

    agent.finish()
    browser.wait_for("#outage", "not answering")
    assert browser.texts("main.stale")


def percentage(text):
    return float(text.strip("<%"))


def test_a_costly_key_beside_a_busy_one(browser, start_server, start_agent):
    server = start_server("--protected-mode", "no")  # it would refuse 127.0.0.2
    server.call("RPUSH", "inbox", *range(100_000))
    server.call("SET", "busy", "v")
    agent = start_agent(server, "--hot-cpu", 0.05, listen=True)
    costly = Load(server, [["LPOS", "inbox", "absent"]], rate=300, source="127.0.0.2")
    with costly, Load(server, [["GET", "busy"]], rate=2000):
        browser.open(f"http://127.0.0.1:{agent.port}/")
        browser.wait_for("h1", 'Key "inbox" is hot')
        browser.click("#pause")
    assert re.search("of a core.*from 127.0.0.2.*LPOS walks", browser.text("#verdict"))
    assert re.search(r"inbox.*CPU[\d.]+% of a core", browser.text("#detail"))
    assert percentage(browser.rows("#history")["inbox"]["Peak CPU"]) >= 5

    assert max(browser.plotted("cpu-plot")["commands"]) >= 0.05
    assert browser.run("return Chart.getChart('cpu-plot').options.scales.y.stacked")
    fine = browser.plotted("cpu-plot")["commands"]
    assert len(fine) == browser.run("return state.view.load.fine.length")

    for tab, first, costliest in [
        ("Keys", "busy", "inbox"),
        ("CPU", "inbox", "inbox"),
        ("Patterns", "busy", "inbox"),
        ("Clients", "127.0.0.1", "127.0.0.2"),
        ("Commands", "get", "lpos"),
    ]:
        browser.click(f'[data-action="tab"][data-value="{tab}"]')
        rows = browser.rows("#rankings")
        assert next(iter(rows)) == first
        assert percentage(rows[costliest]["CPU"]) >= 2
    assert browser.complaints() == []


def test_a_stall_has_a_line_of_its_own_and_no_made_up_rate(browser, server, start_agent):
    agent = start_agent(server, listen=True)
    with Load(server, [["GET", "steady"]], rate=100):
        browser.open(f"http://127.0.0.1:{agent.port}/")
        browser.wait_for("#rankings", "steady")
        server.call("EVAL", SPIN, 0, 2)
        browser.wait_for(".notice", "answered nobody")
        browser.wait_for("#verdict", "a stall of")
        assert "can be trusted" in browser.text(".trust")
    (row,) = [row for name, row in browser.rows("#history").items() if "(script)" in name]
    assert (row["Peak req/s"], row["Peak bytes/s"]) == ("–", "–")
    assert re.fullmatch(r"[\d.]+ m?s", row["Stall"])
    assert browser.complaints() == []


def test_saved_page(browser, server, start_agent, tmp_path):
    os.chown(tmp_path, 65534, 65534)  # root writes here only with a capability that it drops
    path = tmp_path / "report.html"
    path.write_text("older" * 200_000)
    os.chown(path, 65534, 65534)
    with Load(server, TRAFFIC, rate=9000):
        agent = start_agent(server, "--exact", "--duration", "1h", "--html", path)
        agent.wait_for_log("hot", "<script>")
        assert "<script>" in agent.finish()
    assert path.read_text().endswith("</html>\n")

    browser.open(path.as_uri())
    browser.wait_for("h1", " hot")
    assert browser.text("#clock").startswith("Saved")
    assert_names_are_masked_text(browser)
    browser.click('[data-value="Commands"]')
    assert [name.lower() for name in browser.texts("#rankings .name")][0] == "get"

    background = "return getComputedStyle(document.body).backgroundColor"
    light = browser.run(background)
    browser.emulate(360, 740, "dark")
    assert browser.run(background) != light
    wait_until(lambda: browser.run("return document.documentElement.scrollWidth") <= 360, "a fit")
    assert (browser.requests(), browser.complaints()) == ([], [])

    # Should markup ever get in, the policy still keeps it from running.
    with pytest.raises(Exception, match="TrustedHTML"):
        browser.run("document.body.innerHTML = '<b>'")


def test_saved_page_tells_when_a_key_cooled(browser, server, start_agent, tmp_path):
    path = tmp_path / "report.html"
    agent = start_agent(server, "--duration", "1h", "--html", path, listen=True)
    with Load(server, [["GET", "brief"]], rate=9000):
        wait_until(lambda: agent.live_report().server["spells"], "a spell")
    wait_until(lambda: agent.live_report().server["spells"][0]["end"], "its end")
    agent.finish()
    browser.open(path.as_uri())
    browser.wait_for("h1", "was hot")
    assert re.search(r"from (before )?[\d:]+ to [\d:]+", browser.text("#verdict"))
    assert browser.texts("#verdict .name") == ["brief"]


def test_saved_page_reveals_names_on_request(server, start_agent, tmp_path):
    path = tmp_path / "report.html"
    agent = start_agent(server, "--exact", "--duration", "1h", "--html", path, "--reveal-keys")
    server.connect().pipeline([["GET", name] for name in SENSITIVE])
    agent.finish()
    assert [name for name in SENSITIVE if name not in path.read_text()] == []


@pytest.mark.parametrize(
    "name, cause", [("no/report.html", "No such file"), (".", "directory"), ("link", "link")]
)
def test_a_bad_path_fails_before_the_run(server, tmp_path, name, cause):
    (tmp_path / "link").symlink_to(tmp_path / "target")
    result = run_to_end("--pid", server.pid, "--duration", "1h", "--html", tmp_path / name)
    assert result.returncode == 1
    assert cause in result.stderr.splitlines()[-1].rpartition(": ")[2]
    assert not (tmp_path / "target").exists()
