"""The example reader against a real Redis. The tests publish the events themselves."""

import base64
import json
import time
from concurrent.futures import ThreadPoolExecutor

import hot_key_reader
import pytest
import redis
from hot_key_reader import HotKeyReader, Link
from remedies import price

from support.flash_sale import url
from support.host import paused, wait_until

KEY = b"price:1"


class Shop:
    def __init__(self, server, feed, **settings):
        self.server, self.feed = server, feed
        self.reader = HotKeyReader(url(server), url(feed), **settings)
        self.get = self.reader.get

    def publish(self, message):
        wait_until(lambda: self.feed.call("PUBLISH", "hotkey:events", message), "a subscriber")

    def announce(self, key, event="hot"):
        self.publish(json.dumps({"event": event, "key_base64": base64.b64encode(key).decode()}))

    def gets(self):
        return self.server.command_calls().get("get", 0)

    def is_cached(self, key):
        self.get(key)
        before = self.gets()
        self.get(key)
        return self.gets() == before

    def heat(self, key, event="hot"):
        self.announce(key, event)
        wait_until(lambda: self.is_cached(key), "the key to be cached")

    def sees(self, value):
        # Well under MAX_AGE, which would hide a lost invalidation.
        wait_until(lambda: self.get(KEY) == value, f"the value {value}", timeout=10)


@pytest.fixture
def open_shop(server, start_server, cleanup, monkeypatch):
    monkeypatch.setattr(hot_key_reader, "HEARTBEAT", 0.05)

    def start(**settings):
        server.call("SET", KEY, "100")
        shop = Shop(server, start_server(), **settings)
        cleanup.callback(shop.reader.close)
        shop.heat(KEY)
        return shop

    return start


@pytest.fixture
def shop(open_shop):
    return open_shop()


def test_writes_flushes_and_absence(flavour, shop):
    assert price(shop.reader, 1) == 100
    for command, value in [
        (("FLUSHALL",), None),
        (("SET", KEY, "90"), b"90"),
        (("DEL", KEY), None),
    ]:
        shop.server.call(*command)
        shop.sees(value)
        wait_until(lambda: shop.is_cached(KEY), "the key to be cached again")


def test_only_hot_and_still_hot_start_caching(shop):
    for junk in ["{", "[]", '{"event":"hot"}', '{"event":"hot","key_base64":null}']:
        shop.publish(junk)
    shop.announce(b"early", "rising")
    shop.announce(KEY, "cooled")
    shop.heat(b"\xff\x00", "still_hot")
    assert shop.is_cached(KEY) and not shop.is_cached(b"early")


def test_an_invalidation_that_overtakes_a_refill_wins(shop, monkeypatch):
    call = Link.call

    def overtaken(link, *words):
        reply = call(link, *words)
        if words == ("GET", KEY) and reply == b"90":
            shop.server.call("SET", KEY, "80")
            time.sleep(0.2)
        return reply

    monkeypatch.setattr(Link, "call", overtaken)
    shop.server.call("SET", KEY, "90")
    shop.sees(b"80")


def test_a_copy_expires_with_its_key_even_if_redis_says_nothing(start_server, cleanup):
    server = start_server("--enable-debug-command", "yes")
    server.call("DEBUG", "SET-ACTIVE-EXPIRE", "0")
    shop = Shop(server, start_server())
    cleanup.callback(shop.reader.close)
    shop.heat(KEY)
    server.call("SET", KEY, "90", "PX", "700")
    shop.sees(b"90")
    shop.sees(None)


def test_one_thread_refills_for_all(shop):
    shop.server.call("DEL", KEY)
    time.sleep(0.2)
    before = shop.gets()
    with ThreadPoolExecutor(16) as threads:
        with paused(shop.server.process):
            reads = [threads.submit(shop.get, KEY) for _ in range(16)]
            time.sleep(0.1)
        assert [read.result() for read in reads] == [None] * 16
    assert shop.gets() == before + 1


@pytest.mark.parametrize("flag", ["P", "t"], ids=["invalidation", "tracking"])
def test_no_copy_outlives_a_lost_connection(shop, flag):
    clients = redis.Redis.from_url(url(shop.server)).client_list()
    (victim,) = [client["id"] for client in clients if flag in client["flags"]]
    shop.server.call("CLIENT", "KILL", "ID", victim)
    shop.server.call("SET", KEY, "90")
    shop.sees(b"90")
    shop.server.call("SET", KEY, "80")
    shop.sees(b"80")
    wait_until(lambda: shop.is_cached(KEY), "caching to resume")
    shop.server.call("SET", KEY, "70")
    shop.sees(b"70")


def test_a_silent_server_ends_the_lease(shop):
    with ThreadPoolExecutor(1) as thread:
        with paused(shop.server.process):
            time.sleep(hot_key_reader.LEASE)
            read = thread.submit(shop.get, KEY)
            time.sleep(0.1)
            assert not read.done()
        assert read.result() == b"100"


def test_reads_go_on_without_the_feed(shop):
    shop.feed.process.kill()
    shop.server.call("SET", KEY, "90")
    shop.sees(b"90")
    assert shop.get(b"other") is None
    wait_until(lambda: shop.is_cached(KEY), "the key to be cached again")


def test_a_key_stays_as_long_as_it_is_read(open_shop):
    shop = open_shop(linger=0.5)
    for _ in range(20):
        time.sleep(0.04)
        assert shop.is_cached(KEY)
    time.sleep(1)
    assert not shop.is_cached(KEY)


def test_memory_is_bounded(open_shop):
    shop = open_shop(max_keys=1, max_value_bytes=10)
    shop.announce(b"one too many")
    shop.server.call("SET", KEY, "9" * 11)
    shop.sees(b"9" * 11)
    time.sleep(0.1)
    assert not shop.is_cached(KEY) and not shop.is_cached(b"one too many")


def test_an_error_reaches_the_caller_and_is_not_cached(shop):
    shop.server.call("RPUSH", "list", "x")
    shop.heat(b"name")
    shop.server.call("RENAME", "list", "name")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        wait_until(lambda: shop.get(b"name"), "the error")
    shop.server.call("SET", "name", "text")
    assert shop.get(b"name") == b"text"
