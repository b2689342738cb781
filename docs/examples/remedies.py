"""One remedy for each line of hotkeyd's advice. ../remedies.md says when to use which."""

from __future__ import annotations

import random
import threading
import time
import zlib
from concurrent.futures import Executor
from typing import Callable

from hot_key_reader import HotKeyReader
from redis import Redis, RedisError


def price(reader: HotKeyReader, product: int) -> int | None:
    value = reader.get(b"price:%d" % product)
    return None if value is None else int(value)


def part_names(key: str, count: int) -> list[str]:
    # The first {tag} alone decides the slot, so the parts spread even if `key` has a tag.
    return [f"{{{zlib.crc32(key.encode()):x}.{part}}}{key}" for part in range(count)]


def write_copies(redis: Redis[bytes], key: str, value: bytes, count: int) -> None:
    pipeline = redis.pipeline(transaction=False)
    for name in part_names(key, count):
        pipeline.set(name, value)
    pipeline.execute()


def read_a_copy(redis: Redis[bytes], key: str, count: int) -> bytes | None:
    return redis.get(random.choice(part_names(key, count)))


def get_refreshed(
    redis: Redis[bytes], key: str, load: Callable[[], bytes], workers: Executor, fresh_ms: int
) -> bytes:
    def refresh() -> bytes:
        value = load()
        redis.set(key, value, px=10 * fresh_ms)
        return value

    value: bytes | None
    value, ttl = redis.pipeline(transaction=False).get(key).pttl(key).execute()
    if value is None:
        return refresh()
    if ttl < 9 * fresh_ms and redis.set(f"{key}:refreshing", 1, nx=True, px=fresh_ms):
        workers.submit(refresh)
    return value


def get_or_absent(
    redis: Redis[bytes], key: str, load: Callable[[], bytes | None], absent_ms: int = 5000
) -> bytes | None:
    absent = b"\0absent"  # must be something that no real value is
    value = redis.get(key)
    if value is None:
        value = load()
        # NX, so that this never replaces a value that was written during load().
        if value is None:
            redis.set(key, absent, nx=True, px=absent_ms)
        else:
            redis.set(key, value, nx=True, ex=3600)
    return None if value == absent else value


def add_to_counter(redis: Redis[bytes], key: str, count: int, amount: int = 1) -> None:
    redis.incrby(random.choice(part_names(key, count)), amount)


def read_counter(redis: Redis[bytes], key: str, count: int) -> int:
    pipeline = redis.pipeline(transaction=False)
    for name in part_names(key, count):
        pipeline.get(name)
    return sum(int(part or 0) for part in pipeline.execute())


def write_compressed(redis: Redis[bytes], key: str, value: bytes) -> None:
    redis.set(key, zlib.compress(value))


def read_compressed(redis: Redis[bytes], key: str) -> bytes | None:
    value = redis.get(key)
    return None if value is None else zlib.decompress(value)


def with_backoff(request: Callable[[], bytes | None], attempts: int = 4) -> bytes | None:
    for attempt in range(attempts - 1):
        try:
            return request()
        except RedisError:
            time.sleep(random.uniform(0.5, 1) * 0.05 * 2**attempt)
    return request()


class LimitedKey:
    def __init__(self, redis: Redis[bytes], key: str, per_second: float, fallback: bytes) -> None:
        self._redis, self._key, self._fallback = redis, key, fallback
        self._rate, self._burst = per_second, max(per_second, 1)
        self._tokens, self._counted = self._burst, time.monotonic()
        self._lock = threading.Lock()

    def get(self) -> bytes | None:
        with self._lock:
            now = time.monotonic()
            self._tokens = min(self._burst, self._tokens + (now - self._counted) * self._rate)
            self._counted = now
            if self._tokens < 1:
                return self._fallback
            self._tokens -= 1
        return self._redis.get(self._key)
