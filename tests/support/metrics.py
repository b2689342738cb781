"""Reading a Prometheus scrape."""

import json
import re
import subprocess

LABEL = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*")')


def series(scrape, name):
    """The (labels, value) pairs of one metric."""
    found = re.findall(rf"^{name}(?:\{{(.*)\}})? (\S+)$", scrape, re.MULTILINE)
    return [
        ({label: json.loads(text) for label, text in LABEL.findall(labels)}, float(value))
        for labels, value in found
    ]


def by_label(scrape, name, label):
    return {labels[label]: value for labels, value in series(scrape, name)}


def assert_valid(scrape):
    check = subprocess.run(
        ["promtool", "check", "metrics"], input=scrape, text=True, capture_output=True
    )
    assert check.returncode == 0, check.stdout + check.stderr
