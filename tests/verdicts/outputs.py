"""One agent with every output in use, and what each of them says of its one server."""

import json
import os
import re
import signal
from contextlib import suppress
from urllib.request import urlopen

from incidents import named, publishing

from history.histories import spells
from live.tmux_terminal import Terminal
from support.host import PATIENCE, wait_until
from support.metrics import by_label, series


class Outputs:
    def __init__(self, cleanup, folder, browser, rig, server, *options):
        folder.mkdir()
        self.folder, self.browser, self.rig, self.label = folder, browser, rig, str(server.port)
        self.terminal = cleanup.enter_context(Terminal(folder))
        self.terminal.tmux("resize-window", "-x", 200, "-y", 50)
        options += ("--port", server.port, *publishing(rig))
        self.terminal.start([], *options, redirection="2>log")
        self.terminal.wait_for(f"pid {server.pid}")
        cleanup.callback(self._kill, os.pidfd_open(self.terminal.pid))
        self.home = f"http://127.0.0.1:{self.terminal.port}"
        self.terminal.wait_for_report(f"{server.pid}")
        wait_until((folder / "state/history.db").exists, "the history")
        browser.open(self.home)

    def _kill(self, process):
        print(self.log)  # pytest shows it if the test failed
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(process, signal.SIGKILL)
        os.close(process)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def get(self, path):
        with urlopen(self.home + path, timeout=PATIENCE) as answer:
            return answer.read().decode()

    def entry(self, path):
        (entry,) = json.loads(self.get(path))["servers"]
        return entry

    def wait_for_agreement(self, status, *findings):
        """Returns once every output gives this status and these (kind, name) pairs together."""
        findings, since, dissent = list(findings), len(self.rig.events), {}

        def agreed():
            report = self.entry("/api/v1/report")
            # A headline with a finding may hold figures, which move between two readings.
            words = findings[0][1] if findings else report.get("headline")
            lists = {
                "report": (report.get("status"), named(report.get("findings", []))),
                "metrics": self._metrics(),
                "log": self._logged(),
            }
            headlines = {
                "report's headline": (report.get("status"), report.get("headline", "")),
                "overview": self._overview(),
                "live view": self._live_view(),
                "page": self._page(),
            }
            dissent.clear()
            dissent.update({name: it for name, it in lists.items() if it != (status, findings)})
            for name, (its_status, headline) in headlines.items():
                if its_status != status or not words or words not in headline:
                    dissent[name] = its_status, headline
            if (recorded := self._history()) != findings:
                dissent["history"] = recorded
            ranked = [(*each, status, rank) for rank, each in enumerate(findings, 1)]
            if (published := self._feed(since)) != ranked:
                dissent["feed"] = published
            return not dissent

        try:
            wait_until(agreed, f"every output to say {status} and {findings}")
        except AssertionError as error:
            raise AssertionError(f"{error}; these did not: {dissent}") from error

    def _overview(self):
        entry = self.entry("/api/v1/servers")
        return entry.get("status"), entry.get("headline", "")

    def _metrics(self):
        scrape = self.get("/metrics")
        statuses = by_label(scrape, "redis_hotkey_server_status", "status")
        rows = series(scrape, "redis_hotkey_finding")
        ranked = sorted({(rank, labels["kind"], labels["name"]) for labels, rank in rows})
        return " ".join(statuses), [(kind, name) for _, kind, name in ranked]

    def _logged(self):
        status, going_on = None, []
        for line in re.findall(rf"server {self.label}: (.*)", self.log):
            if changed := re.match(r"status: (\w+)", line):
                status = changed[1]
            elif began := re.match(r'(\w+) "(.*?)" is hot at', line):
                going_on.append(began.groups())
            elif re.search(r"\b(cooled|unwatched)\b", line):
                going_on = [each for each in going_on if f'"{each[1]}"' not in line]
        return status, going_on

    def _live_view(self):
        line = re.search(r" Verdict  (\w+): (.*)", self.terminal.screen)
        return line.groups() if line else (None, "")

    def _page(self):
        script = "return document.querySelector('#verdict section')?.dataset.status"
        return self.browser.run(script), self.browser.text("#verdict h1")

    def _history(self):
        going_on = [spell for spell in spells(self.folder / "state") if spell["state"] == "hot"]
        return [(spell.get("kind"), spell.get("name")) for spell in going_on]

    def _feed(self, since):
        """What has not ended. Only `still_hot` has an exact status, so it must be a new one."""
        going_on = {}
        for index, event in enumerate(list(self.rig.events)):
            subject = event.get("kind"), event.get("name")
            if event["server"] != self.label or event["event"] == "rising":
                continue
            if event["event"] in ("cooled", "unwatched"):
                going_on.pop(subject, None)
            elif event["event"] == "still_hot" and index >= since:
                going_on[subject] = event.get("status"), event.get("rank")
            else:
                going_on[subject] = "not repeated yet", None
        return [(*subject, *verdict) for subject, verdict in going_on.items()]
