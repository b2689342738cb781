"""A flash sale with real processes: Redis, the feed's Redis, hotkeyd and several shoppers."""

import json
import subprocess
import sys
import time
from collections import namedtuple

import redis

from support.agent import Agent
from support.host import ROOT, wait_until
from support.server import Server

PRODUCT = 12345
KEY = f"price:{PRODUCT}"
SHOPPERS = 3

Reading = namedtuple("Reading", "time requests")


def url(server):
    return f"redis://127.0.0.1:{server.port}/0"


def rate(first, last):
    return (last.requests - first.requests) / (last.time - first.time)


class FlashSale:
    def __init__(self, cleanup):
        """Returns with everything connected and nobody reading. `cleanup` is an ExitStack."""
        self.server, feed = cleanup.enter_context(Server()), cleanup.enter_context(Server())
        self.server.call("SET", KEY, "100")
        self._subscription = cleanup.enter_context(redis.Redis.from_url(url(feed)).pubsub())
        self._subscription.subscribe("hotkey:events")
        self._events = []
        self._outputs = [self.server.folder / f"shopper-{n}" for n in range(SHOPPERS)]
        self._shoppers = [self._start_shopper(cleanup, feed, path) for path in self._outputs]
        self.agent = cleanup.enter_context(
            Agent([self.server], "--publish", url(feed), listen=True)
        )
        wait_until(
            lambda: feed.call("PUBSUB", "NUMSUB", "hotkey:events")[1] == SHOPPERS + 1,
            "the shoppers to follow the feed",
        )

    def _start_shopper(self, cleanup, feed, path):
        command = [sys.executable, "-B", "-m", "support.shopper"]
        command += [url(self.server), url(feed), str(PRODUCT)]
        environment = {"PYTHONPATH": f"{ROOT / 'tests'}:{ROOT / 'docs/examples'}"}
        with open(path, "wb") as output:
            shopper = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, env=environment
            )
        cleanup.enter_context(shopper)
        cleanup.callback(shopper.kill)
        return shopper

    def begin(self):
        onset = self.reading()
        for shopper in self._shoppers:
            shopper.stdin.write(b"\n")
            shopper.stdin.flush()
        return onset

    def reading(self):
        """Redis's own count of the requests for the key, which is the only one it has."""
        calls = self.server.command_calls()
        return Reading(time.monotonic(), calls.get("get", 0) + calls.get("pttl", 0))

    def events(self):
        """The kinds of event published for the key so far, in order."""
        while message := self._subscription.get_message():
            if (
                message["type"] == "message"
                and (event := json.loads(message["data"]))["key"] == KEY
            ):
                self._events.append(event["event"])
        return list(self._events)

    def wait_for(self, event):
        wait_until(lambda: event in self.events(), f"the key's {event} event")

    def change_price(self, price):
        """Returns the seconds that each shopper took to see it."""

        def seen_at(path):
            lines = map(str.split, path.read_text().splitlines())
            return next((float(line[0]) for line in lines if line[1:] == [str(price)]), None)

        written = time.monotonic()
        self.server.call("SET", KEY, str(price))
        return [
            wait_until(lambda: seen_at(path), f"{path.name} to see the price {price}") - written
            for path in self._outputs
        ]
