"""GET with a local cache for the keys that hotkeyd's feed calls hot. See ../remedies.md.

Needs redis-py 4.3 and Redis 6. Make one reader for each process, after any fork; threads share it.
"""

import base64
import json
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Callable

import redis

HEARTBEAT = 0.25  # seconds between checks that Redis still answers
LEASE = 1.0  # how long one check vouches for the cache, should the network go silent
POLL = 0.02  # how soon a closed tracking connection is noticed
MAX_AGE = 30.0  # a backstop for changes that Redis does not announce, such as SWAPDB

log = logging.getLogger(__name__)


class Link:
    """One connection that stays lost. redis-py's would reconnect, without its tracking state."""

    def __init__(self, url: str) -> None:
        pool = redis.ConnectionPool.from_url(url, socket_timeout=LEASE)
        self._connection: Any = pool.make_connection()
        self._lock = threading.RLock()
        self._lost = False

    def _use(self, method: Callable[..., Any], *arguments: object) -> Any:
        with self._lock:
            if self._lost:
                raise redis.ConnectionError("the connection was lost")
            try:
                return method(*arguments)
            except BaseException as error:
                self._lost = not isinstance(error, redis.ResponseError)
                raise

    def call(self, *words: object) -> Any:
        with self._lock:
            self._use(self._connection.send_command, *words)
            return self._use(self._connection.read_response)

    def check(self) -> None:
        """Raises if the server has closed the connection."""
        self._use(self._connection.can_read, 0)

    def receive(self, handle: Callable[[Any], None]) -> None:
        """Handles a subscription's next message, if it comes within POLL."""
        if self._use(self._connection.can_read, POLL):
            handle(self._use(self._connection.read_response)[2])

    def catch_up(self, handle: Callable[[Any], None]) -> None:
        """Handles every message that the server sent to a subscription before now."""
        reply = self.call("PING")
        while reply[0] != b"pong":
            handle(reply[2])
            reply = self._use(self._connection.read_response)

    def close(self) -> None:
        with self._lock:
            self._lost = True
            self._connection.disconnect()


@dataclass
class Copy:
    expires: float
    value: Future[bytes | None] = field(default_factory=Future)


@dataclass
class HotKey:
    announced: float = 0.0
    last_read: float = 0.0
    copy: Copy | None = None


class HotKeyReader:
    """Holds at most `max_keys` values of up to `max_value_bytes` each.

    A key stays cached until it has been neither read here nor announced for `linger` seconds.
    The feed's `cooled` is ignored, because a key that is well cached looks cold to Redis.
    """

    def __init__(
        self,
        url: str,
        feed_url: str,
        *,
        linger: float = 10.0,
        max_keys: int = 128,
        max_value_bytes: int = 1 << 20,
    ) -> None:
        self._url, self._feed_url = url, feed_url
        self._linger, self._max_keys, self._max_value_bytes = linger, max_keys, max_value_bytes
        self._redis = redis.Redis.from_url(url, socket_timeout=5)
        self._lock = threading.Lock()
        self._hot: dict[bytes, HotKey] = {}
        self._tracked: Link | None = None
        self._trusted_until = 0.0
        self._closed = threading.Event()
        self._threads = [
            threading.Thread(target=self._persist, args=job, daemon=True)
            for job in [("the feed", self._follow_feed), ("invalidations", self._follow_writes)]
        ]
        for thread in self._threads:
            thread.start()

    def get(self, key: bytes) -> bytes | None:
        with self._lock:
            now, hot, tracked, copy = monotonic(), self._hot.get(key), self._tracked, None
            if hot:
                hot.last_read = now
            if hot and tracked and now < self._trusted_until:
                # The copy is in place before its GET is sent. An invalidation that overtakes the
                # reply removes it, and the reply then fills a copy that no later read can find.
                refill = hot.copy is None or hot.copy.expires <= now
                if refill:
                    hot.copy = Copy(expires=now + MAX_AGE)
                copy = hot.copy
        if copy and tracked:
            with suppress(redis.RedisError):  # Redis itself then answers, or raises
                if refill:
                    self._refill(key, copy, tracked)
                return copy.value.result()
        return self._redis.get(key)

    def close(self) -> None:
        self._closed.set()
        for thread in self._threads:
            thread.join()
        self._redis.connection_pool.disconnect()

    def _refill(self, key: bytes, copy: Copy, tracked: Link) -> None:
        try:
            asked = monotonic()
            value, ttl = tracked.call("GET", key), tracked.call("PTTL", key)
        except BaseException:
            copy.expires = 0
            copy.value.set_exception(redis.RedisError("the refill failed"))
            raise
        if ttl >= 0:  # Redis announces an expiry only when it gets round to deleting the key
            copy.expires = min(copy.expires, asked + ttl / 1000)
        copy.value.set_result(value)
        if value and len(value) > self._max_value_bytes:
            self._invalidate([key])

    def _invalidate(self, keys: list[bytes] | None) -> None:
        """None stands for every key, as after FLUSHALL."""
        with self._lock:
            for key in self._hot if keys is None else keys:
                if hot := self._hot.get(key):
                    hot.copy = None

    def _on_event(self, message: bytes) -> None:
        try:
            event = json.loads(message)
            if event["event"] not in ("hot", "still_hot") or event["key_base64"] is None:
                return
            key = base64.b64decode(event["key_base64"], validate=True)
        except (ValueError, KeyError, TypeError):
            log.warning("ignoring a message on the feed that is not an event")
            return
        with self._lock:
            self._hot.setdefault(key, HotKey()).announced = monotonic()
            if len(self._hot) > self._max_keys:
                del self._hot[min(self._hot, key=lambda key: self._hot[key].last_read)]

    def _forget_idle_keys(self) -> None:
        with self._lock:
            for key, hot in list(self._hot.items()):
                if max(hot.announced, hot.last_read) + self._linger < monotonic():
                    del self._hot[key]

    def _follow_feed(self) -> None:
        feed = Link(self._feed_url)
        try:
            feed.call("SUBSCRIBE", "hotkey:events")
            while not self._closed.is_set():
                asked = monotonic()
                feed.catch_up(self._on_event)
                while monotonic() < asked + HEARTBEAT:
                    feed.receive(self._on_event)
        finally:
            feed.close()

    def _follow_writes(self) -> None:
        listener, tracked = Link(self._url), Link(self._url)
        try:
            listener_id = listener.call("CLIENT", "ID")
            listener.call("SUBSCRIBE", "__redis__:invalidate")
            tracked.call("CLIENT", "TRACKING", "ON", "REDIRECT", listener_id)
            while not self._closed.is_set():
                asked = monotonic()
                tracked.call("PING")
                listener.catch_up(self._invalidate)
                with self._lock:
                    self._tracked, self._trusted_until = tracked, asked + LEASE
                self._forget_idle_keys()
                while monotonic() < asked + HEARTBEAT:
                    listener.receive(self._invalidate)
                    tracked.check()
        finally:
            with self._lock:
                self._tracked = None
            self._invalidate(None)
            listener.close()
            tracked.close()

    def _persist(self, what: str, follow: Callable[[], None]) -> None:
        while not self._closed.is_set():
            try:
                follow()
            except redis.RedisError as error:
                log.warning("cannot follow %s, and will try again: %s", what, error)
                self._closed.wait(1)
