"""The clients of one server's life in the soak. Each checks every answer that it reads."""

import random
import socket
import struct
import time
from collections import deque

from support.host import wait_until
from support.resp import Connection, encode

MGETS, KEYS_PER_MGET = 10, 100
KEYS_PER_BATCH = MGETS * KEYS_PER_MGET
HOT_RATE, HOT_SECONDS, HOT_PAUSE, HOT_PIPELINE = 6000, 8, 4, 60
CONNECTIONS_PER_SECOND = 100
LINGERING = 50
SAVE_SECONDS = 20


def expect(what, answer, right):
    assert answer == right, f"Redis answered {what} with {answer!r:.200}, not {right!r:.200}"


class Traffic:
    def __init__(self, server, life, seconds, batches, stopping):
        """Each client does a fixed amount of work, spread over `seconds` unless `stopping` is set.

        `life` numbers the server's lives, and is part of every name that must not come twice.
        """
        self.server, self.life, self.seconds, self.batches = server, life, seconds, batches
        self._stopping = stopping
        self.distinct_keys = self.connections = self.checks = self.saves = 0
        self.planted = []
        self.clients = [self.sweep, self.churn, self.plant, self.verify, self.save]

    def _paced(self, steps, seconds):
        """Time lost on a busy machine is made up afterwards."""
        start = time.monotonic()
        for step in range(steps):
            if self._stopping.wait(start + seconds * step / steps - time.monotonic()):
                return
            yield step

    def sweep(self):
        """Reads absent keys, named by life, batch and place in the batch, so all differ."""
        blank = b"@" * len(self._stamp(0))
        names = [b"item:%b:%d" % (blank, place) for place in range(KEYS_PER_BATCH)]
        pieces = b"".join(encode("MGET", *names[at::MGETS]) for at in range(MGETS)).split(blank)
        right = (b"*%d\r\n" % KEYS_PER_MGET + b"$-1\r\n" * KEYS_PER_MGET) * MGETS
        client = self.server.connect()
        with client.socket.makefile("rb") as replies:
            for batch in self._paced(self.batches, self.seconds):
                client.send(self._stamp(batch).join(pieces))
                expect("MGET of absent keys", replies.read(len(right)), right)
                self.distinct_keys += KEYS_PER_BATCH

    def _stamp(self, batch):
        return b"%04d:%07d" % (self.life, batch)

    def churn(self):
        """Short connections that end in every way. The last to linger outlive the server."""
        chance = random.Random(self.life)
        addresses = [("127.0.0.1", self.server.port), self.server.unix_socket]
        self.server.call("SET", "large", b"v" * 100_000)
        half_request = encode("INCRBY", "visits", 1_000_000)
        lingering = deque()
        for step in self._paced(int(self.seconds * CONNECTIONS_PER_SECOND), self.seconds):
            address = chance.choice(addresses)
            ending = chance.choice(["clean", "cut", "unread", "reset", "linger"])
            client = self.server.connect(address) if ending == "linger" else Connection(address)
            expect("INCR on a new connection", client.call("INCR", "visits"), step + 1)
            if ending in ("cut", "reset", "linger"):
                client.send(half_request[: chance.randrange(1, len(half_request) - 2)])
            if ending == "unread":
                client.send(encode("GET", "large") * 4)
            if ending == "reset":
                client.socket.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                )
            if ending != "linger":
                client.close()
            else:
                lingering.append(client)
                if len(lingering) > LINGERING:
                    lingering.popleft().close()
            self.connections += 1

    def plant(self):
        """One hot key after another."""
        client = self.server.connect()
        for spell in self._paced(int(self.seconds / (HOT_SECONDS + HOT_PAUSE)), self.seconds):
            key = f"hot:{self.life}:{spell}"
            expect("SET", client.call("SET", key, key), b"OK")
            requests, right = encode("GET", key) * HOT_PIPELINE, [key.encode()] * HOT_PIPELINE
            for _ in self._paced(HOT_RATE * HOT_SECONDS // HOT_PIPELINE, HOT_SECONDS):
                expect(f"GET {key}", client.exchange(requests, HOT_PIPELINE), right)
            self.planted.append(key)

    def verify(self):
        """Writes read back, at once and much later, and a counter adds up."""
        chance = random.Random(self.life)
        clients = [self.server.connect(), self.server.connect(self.server.unix_socket)]
        stored, total = {}, 0
        for _ in self._paced(int(self.seconds * 50), self.seconds):
            writer, reader = chance.sample(clients, 2)
            key, amount = f"checked:{chance.randrange(500)}", chance.randrange(1000)
            value = chance.randbytes(chance.choice([0, 8, 300, 5000, 70_000]))
            total += amount
            answers = writer.pipeline(
                [("GET", key), ("SET", key, value), ("INCRBY", "sum", amount)]
            )
            expect(f"GET, SET and INCRBY for {key}", answers, [stored.get(key), b"OK", total])
            expect(f"MGET {key} sum", reader.call("MGET", key, "sum"), [value, b"%d" % total])
            stored[key] = value
            self.checks += 1

    def save(self):
        client = self.server.connect()

        def finished():
            state = client.call("INFO", "persistence")
            return b"rdb_bgsave_in_progress:0" in state and state

        for step in self._paced(1 + max(1, int(self.seconds / SAVE_SECONDS)), self.seconds):
            if step > 0:
                expect("BGSAVE", client.call("BGSAVE"), b"Background saving started")
                state = wait_until(finished, "BGSAVE to finish")
                assert b"rdb_last_bgsave_status:ok" in state, "BGSAVE failed"
                self.saves += 1
