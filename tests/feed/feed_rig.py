"""A feed's server with a subscriber, and agents that publish to it."""

import json
import socket
import time
from contextlib import ExitStack, suppress
from threading import Thread

from support.agent import Agent
from support.host import wait_until
from support.load import Load
from support.server import Server

LIST = "hotkey:list"
LOW_THRESHOLDS = ("--exact", "--hot-rate", 50, "--hot-rate-alone", 50)


class Rig(ExitStack):
    def __init__(self, flavour="debian"):
        super().__init__()
        self.flavour = flavour
        self.events = []

    def start_feed(self, *options, port=None):
        self.feed = self.enter_context(Server(*options, flavour=self.flavour, port=port))
        subscriber = self.feed.connect()
        subscriber.call("SUBSCRIBE", "hotkey:events")

        def listen():
            with suppress(OSError, ValueError):
                while True:
                    self.events.append(json.loads(subscriber.reply()[2]))

        def hang_up():
            with suppress(OSError):
                subscriber.socket.shutdown(socket.SHUT_RDWR)

        Thread(target=listen, daemon=True).start()
        self.callback(hang_up)
        return self.feed

    def start_agent(self, *options, server=None):
        server = server or self.enter_context(Server())
        url = f"redis://127.0.0.1:{self.feed.port}"
        agent = self.enter_context(
            Agent([server], "--publish", url, *LOW_THRESHOLDS, *options, listen=True)
        )
        self.callback(lambda: print(agent.log))
        return agent

    def heat(self, agent, *keys):
        """Loads the keys until the result is closed."""
        stack = self.enter_context(ExitStack())
        stack.enter_context(Load(agent.servers[0], [("GET", key) for key in keys], 200 * len(keys)))
        return stack

    def listed(self):
        return set(self.feed.call("ZRANGE", LIST, 0, -1))

    def wait_for_list(self, *keys):
        wait_until(lambda: self.listed() == set(keys), f"the list to be {keys}")

    def pop(self):
        return self.feed.call("ZPOPMIN", LIST)[0]

    def wait_for_event(self, kind, since=0, **fields):
        wanted = {"event": kind, **fields}.items()

        def arrived():
            return next((event for event in self.events[since:] if wanted <= event.items()), None)

        return wait_until(arrived, f"{kind} with {fields}")

    def wait_for_repeat(self, **fields):
        return self.wait_for_event("still_hot", len(self.events), **fields)


def outlast_lease():
    time.sleep(10.5)
