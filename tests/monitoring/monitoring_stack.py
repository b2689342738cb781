"""Prometheus, Alertmanager and a receiver of notifications, all on loopback."""

import http.client
import json
import re
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import urlencode

from support.host import PATIENCE, ROOT, wait_until
from support.server import spare_ports

UNPACKED = ROOT / "build/tools/monitoring/usr"
# Debian's Alertmanager reads templates from a fixed place, so each program gets a private view.
WITH_ITS_FILES = ["unshare", "--mount", "sh", "-c", 'mount --bind "$0" /usr/share && exec "$@"']


def get(port, path):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    try:
        connection.request("GET", path)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()
    finally:
        connection.close()


class Stack:
    def __init__(self, cleanup, folder, agent):
        self.notified = []
        self._cleanup = cleanup
        self._folder = folder
        self._port, alertmanager_port = spare_ports(2)
        self._start_alertmanager(alertmanager_port, self._start_receiver())
        self._start_prometheus(agent.port, alertmanager_port)

    def _start_receiver(self):
        notified = self.notified

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                notified.extend(json.loads(body)["alerts"])
                self.send_response(200)
                self.end_headers()

        receiver = self._cleanup.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=receiver.serve_forever).start()
        self._cleanup.callback(receiver.shutdown)
        return receiver.server_port

    def _start_alertmanager(self, port, receiver_port):
        route = {"receiver": "test", "group_by": ["alertname", "key"]}
        webhook = {"url": f"http://127.0.0.1:{receiver_port}/", "send_resolved": True}
        config = {
            "route": {**route, "group_wait": "0s", "group_interval": "1s"},
            "receivers": [{"name": "test", "webhook_configs": [webhook]}],
        }
        options = ["--cluster.listen-address=", f"--storage.path={self._folder}/alertmanager"]
        self._start("prometheus-alertmanager", port, config, options)

    def _start_prometheus(self, agent_port, alertmanager_port):
        def targets(port):
            return {"static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}

        # The shipped rules, with each minute of waiting cut to two seconds.
        alerts = (ROOT / "packaging/prometheus/alerts.yml").read_text()
        alerts = re.sub(r"for: (\d+)m", lambda found: f"for: {2 * int(found[1])}s", alerts)
        (self._folder / "alerts.yml").write_text(alerts)
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["alerts.yml", str(ROOT / "packaging/prometheus/recording.yml")],
            "scrape_configs": [{"job_name": "any-name", **targets(agent_port)}],
            "alerting": {"alertmanagers": [targets(alertmanager_port)]},
        }
        options = [f"--storage.tsdb.path={self._folder}/data", "--rules.alert.resend-delay=1s"]
        self._start("prometheus", self._port, config, options)

    def _start(self, program, port, config, options):
        path = self._folder / f"{program}.yml"
        path.write_text(json.dumps(config))
        assert UNPACKED.exists(), f"{program} is not unpacked; run ./dev deps"
        command = [*WITH_ITS_FILES, UNPACKED / "share", UNPACKED / "bin" / program, *options]
        command += [f"--config.file={path}", f"--web.listen-address=127.0.0.1:{port}"]
        process = subprocess.Popen(command)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)

        def is_ready():
            assert process.poll() is None, f"{program} ended early"
            with suppress(ConnectionError):
                return get(port, "/-/ready")[0] == 200

        wait_until(is_ready, f"{program} to be ready")

    def ask(self, path, parameters):
        status, body = get(self._port, f"/api/v1/{path}?{urlencode(parameters)}")
        assert status == 200, (parameters, body)
        return json.loads(body)["data"]

    def query(self, expression):
        return self.ask("query", {"query": expression})["result"]

    def wait_for_notice(self, name, status):
        def matching():
            named = [alert for alert in self.notified if alert["labels"]["alertname"] == name]
            return [alert for alert in named if alert["status"] == status]

        return wait_until(matching, f"{name} to be {status}")[0]
