"""The page in headless Chromium, as a reader sees it."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from support.host import wait_until

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync""".split()


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)
        self.run = self.driver.execute_script

    def open(self, address):
        self.driver.get("about:blank")
        self.complaints()
        self.emulate(1280, 800, "light")
        self.driver.get(address)

    def emulate(self, width, height, scheme):
        send = self.driver.execute_cdp_cmd
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        send("Emulation.setDeviceMetricsOverride", size)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        send("Emulation.setEmulatedMedia", {"features": [feature]})

    def texts(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)",
            selector,
        )

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait_for(self, selector, words):
        wait_until(lambda: words in self.text(selector), f"{words!r} in {selector}")

    def click(self, selector):
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def plotted(self, canvas="plot"):
        script = "return Chart.getChart(arguments[0]).data.datasets.map((s) => [s.label, s.data])"
        sets = self.run(script, canvas)
        return {label: [point["y"] for point in points] for label, points in sets}

    def rows(self, selector):
        """Of a table: by its first cell, each row's cells by their titles."""
        titles, cells = self.run(
            "return ['th', 'td'].map((tag) => [...document.querySelectorAll("
            "`${arguments[0]} ${tag}`)].map((e) => e.textContent))",
            selector,
        )
        starts = range(0, len(cells), max(len(titles), 1))
        return {cells[start]: dict(zip(titles, cells[start:])) for start in starts}

    def requests(self):
        return self.run("return performance.getEntriesByType('resource').map((e) => e.name)")

    def complaints(self):
        """Script errors, failed requests and breaches of the policy since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
