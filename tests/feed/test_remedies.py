"""The snippets of docs/remedies.md, against a real Redis. The local cache has its own file."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
import remedies
from redis import Redis, ResponseError
from redis.crc import key_slot

from support.flash_sale import url
from support.host import ROOT, wait_until

PAGE = (ROOT / "docs/remedies.md").read_text()


@pytest.fixture
def redis(server):
    return Redis.from_url(url(server))


def test_the_page_shows_the_code_that_is_tested():
    snippets = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    _imports, code = (ROOT / "docs/examples/remedies.py").read_text().split("\n\n\n", 1)
    assert "\n\n".join(snippets) == code


def test_every_line_of_advice_has_a_remedy():
    def first_column(text):
        return set(re.findall(r"^\| `(.+?)` \|", text, re.MULTILINE))

    advice = (ROOT / "docs/advice.md").read_text().split("### Costly findings")[0]
    assert first_column(PAGE) == first_column(advice) | {"one client"}


@pytest.mark.parametrize("key", ["price", "{shop}:price"])
def test_copies_lie_in_different_slots_and_follow_writes(redis, key):
    for value in (b"100", b"90"):
        remedies.write_copies(redis, key, value, 8)
        assert {remedies.read_a_copy(redis, key, 8) for _ in range(50)} == {value}
    assert len({key_slot(name) for name in redis.keys()}) == 8


def test_one_refresh_runs_while_readers_get_the_old_value(redis):
    release = threading.Event()
    load = Mock(side_effect=lambda: release.wait(10) and b"new")
    with ThreadPoolExecutor(4) as workers:
        assert remedies.get_refreshed(redis, "page", lambda: b"old", workers, 60_000) == b"old"
        assert remedies.get_refreshed(redis, "page", load, workers, 60_000) == b"old"
        assert not redis.exists("page:refreshing")
        redis.pexpire("page", 100_000)
        for _ in range(20):
            assert remedies.get_refreshed(redis, "page", load, workers, 60_000) == b"old"
        release.set()
    assert (load.call_count, redis.get("page")) == (1, b"new")
    assert redis.pttl("page") > 540_000


def test_absence_is_cached_for_a_while(redis):
    load = Mock(side_effect=[None, b"row"])
    assert [remedies.get_or_absent(redis, "row", load) for _ in range(5)] == [None] * 5
    assert load.call_count == 1 and 0 < redis.pttl("row") <= 5000
    redis.pexpire("row", 1)
    assert wait_until(lambda: remedies.get_or_absent(redis, "row", load), "the row") == b"row"


def test_absence_never_replaces_a_new_value(redis):
    remedies.get_or_absent(redis, "row", lambda: redis.set("row", "new") and None)
    assert redis.get("row") == b"new"


def test_a_split_counter_adds_up(redis):
    assert remedies.read_counter(redis, "views", 4) == 0
    for _ in range(200):
        remedies.add_to_counter(redis, "views", 4, amount=2)
    assert (remedies.read_counter(redis, "views", 4), redis.dbsize()) == (400, 4)


def test_a_compressed_value_is_smaller_and_whole(redis):
    value = b'{"name": "kettle"}' * 1000
    assert remedies.read_compressed(redis, "list") is None
    remedies.write_compressed(redis, "list", value)
    assert remedies.read_compressed(redis, "list") == value and redis.strlen("list") < 1000


def test_backoff_gives_up_with_the_error(redis, server):
    redis.rpush("list", "x")
    with pytest.raises(ResponseError):
        remedies.with_backoff(lambda: redis.get("list"))
    assert server.command_calls()["get"] == 4
    assert remedies.with_backoff(lambda: redis.lpop("list")) == b"x"


def test_reads_over_the_limit_get_the_fallback(redis, server):
    redis.set("stock", "7")
    started = time.monotonic()
    stock = remedies.LimitedKey(redis, "stock", per_second=10, fallback=b"busy")
    replies = [stock.get() for _ in range(1000)]
    assert 10 <= replies.count(b"7") <= 10 + 10 * (time.monotonic() - started)
    assert server.command_calls()["get"] == 1000 - replies.count(b"busy")
    wait_until(lambda: stock.get() == b"7", "the bucket to refill")
