"""Whatever the workload, each count is within its bounds, or the report says that it could not see.

HOTKEYD_COVERAGE_SEEDS sets how many workloads are drawn.
"""

import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from support.resp import encode, inline

SEEDS = int(os.environ.get("HOTKEYD_COVERAGE_SEEDS", 6))
SECONDS = 3
SLACK = 0.05
LARGEST_BATCH_BYTES = 2_000_000


@dataclass
class Client:
    name: str
    style: str
    value_bytes: int
    depth: int
    burst: int  # batches between two pauses
    pause: float
    older: bool  # than the agent

    @classmethod
    def draw(cls, chance, name):
        style = chance.choice(["array"] * 4 + ["inline", "inline", "silent", "publish"])
        sizes = [8, 8, 200, 3000] + [20_000, 300_000] * (style != "inline")
        value_bytes = chance.choice(sizes)
        depth = min(chance.choice([1, 1, 4, 50, 1000]), LARGEST_BATCH_BYTES // value_bytes)
        burst, pause = chance.choice([(1, 0), (1, 0.002), (50, 0.3)])
        return cls(name, style, value_bytes, depth, burst, pause, chance.random() < 0.5)

    def connect(self, server):
        self.connection = server.connect()
        if self.style == "publish":
            self.subscriber = server.connect()
            self.subscriber.call("SUBSCRIBE", self.name)
        if self.style == "silent":
            self.connection.send(encode("CLIENT", "REPLY", "OFF"))
        else:
            self.connection.call("PING")

    def batch(self, chance):
        """The bytes of one write, and its keys. None stands for a request without one."""
        value = b"v" * self.value_bytes
        if self.style == "publish":
            return encode("PUBLISH", self.name, value) * self.depth, Counter({None: self.depth})
        keys = [f"{self.name}:{chance.choice('aaabbc')}" for _ in range(self.depth)]
        spell = inline if self.style == "inline" else encode
        requests = {key: (spell("SET", key, value), spell("STRLEN", key)) for key in set(keys)}
        return b"".join(chance.choice(requests[key]) for key in keys), Counter(keys)

    def run(self, seed):
        chance = random.Random(f"{seed} {self.name}")
        batches = [self.batch(chance) for _ in range(8)]
        sent = Counter()
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            for wire, keys in chance.choices(batches, k=self.burst):
                self.connection.exchange(wire, 0 if self.style == "silent" else self.depth)
                sent += keys
                for _ in range(self.depth if self.style == "publish" else 0):
                    self.subscriber.reply()
            time.sleep(self.pause)
        if self.style == "silent":
            self.connection.call("CLIENT", "REPLY", "ON")
        return sent


@pytest.mark.parametrize("seed", range(SEEDS))
def test_counts_are_within_their_bounds_or_reported_unseen(server, watch, seed):
    chance = random.Random(seed)
    clients = [Client.draw(chance, f"client{number}") for number in range(chance.randint(2, 4))]
    print(*clients, sep="\n")
    for client in clients:
        if client.older:
            client.connect(server)
    server.settle()
    agent = watch(server, sampling=())
    for client in clients:
        if not client.older:
            client.connect(server)
    with ThreadPoolExecutor(len(clients)) as pool:
        truth = sum(pool.map(lambda client: client.run(seed), clients), Counter())
    report = agent.report()
    print(truth, report.counts, report.coverage, sep="\n")

    assert report.keys.keys() <= truth.keys()
    could_not_see = report.coverage["unseen_ratio"] >= 0.01
    for key, count in truth.items():
        if key is None or count <= 0.02 * truth.total():
            continue
        if not report.counts.get(key):
            assert could_not_see, key
        else:
            row = report.keys[key]
            at_least = row["count"] * row["qps_at_least"] / row["qps"]
            assert at_least <= count * (1 + SLACK), key
            # The bounds are even about the count's square root, so the upper one is further off.
            at_most = (2 * row["count"] ** 0.5 - at_least**0.5) ** 2
            assert count * (1 - SLACK) <= at_most or could_not_see, key
