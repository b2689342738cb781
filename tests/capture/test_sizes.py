"""Large values, long commands, long names and many names."""

import pytest

from support.names import AWKWARD, CUT_CHINESE
from support.resp import encode

pytestmark = pytest.mark.usefixtures("hook")

MOST_ARGUMENTS = 262_144


def test_value_of_megabytes(server, watch):
    agent = watch(server)
    commands = [["SET", "big", b"v" * 8_000_000], ["GET", "big"], ["GET", "small"]]
    server.connect().pipeline(commands)
    report = agent.report()
    sizes = [len(encode(*words)) for words in commands]
    assert report.counts == {"big": 2, "small": 1}
    assert report.keys["big"]["bytes_in"] == sizes[0] + sizes[1]
    assert report.keys["small"]["bytes_in"] == sizes[2]
    report.assert_complete()


def test_thousands_of_commands_in_one_read(server, watch):
    agent = watch(server)
    client = server.connect()
    # The server reads as much as its buffer has room for, and a large value widens that.
    client.call("SET", "big", b"v" * 2**23)
    client.pipeline([["EXISTS", "k"]] * 14_000)
    report = agent.report()
    assert report.counts == {"big": 1, "k": 14_000}
    report.assert_complete()


def test_key_in_the_last_of_very_many_arguments(server, watch):
    agent = watch(server)
    words = ["SORT", "first", *["ASC"] * (MOST_ARGUMENTS - 4), "STORE", "last"]
    assert server.connect().pipeline([words, ["GET", "after"]]) == [0, None]
    report = agent.report()
    assert report.counts == {"first": 1, "last": 1, "after": 1}
    report.assert_complete()


def test_very_many_keys_are_counted_or_owned_up_to(server, watch):
    agent = watch(server)
    keys = MOST_ARGUMENTS - 1
    assert server.connect().call("EXISTS", *["k"] * keys) == 0
    report = agent.report()
    # This many samples at once can outrun the agent, which then has to say so.
    if report.coverage["lost_samples"] == 0:
        assert report.counts == {"k": keys}
    assert report.counts.keys() == {"k"}
    assert report.coverage["unparsed_bytes"] == 0


def test_ten_thousand_distinct_keys_are_exact(server, watch):
    agent = watch(server)
    client = server.connect()
    names = [f"key:{number:05}" for number in range(10_000)]
    expected = {name: 2 + number % 5 for number, name in enumerate(names[::10])}
    # Any summary too small for them all would have dropped or inflated the first visits.
    visits = names + [name for name, count in expected.items() for _ in range(count - 1)]
    for start in range(0, len(visits), 500):
        client.pipeline([["GET", name] for name in visits[start:][:500]])
    report = agent.report()
    assert report.counts == expected
    report.assert_complete()


def test_long_keys(server, watch):
    agent = watch(server)
    names = ["k" * 256, "k" * 257, "k" * 256 + "j"]
    names += ["k" * 8000 + middle + "k" * 999 for middle in "ab"] + ["k" * 100_000]
    for times, name in enumerate(names, 1):
        server.connect().pipeline([["GET", name]] * times)
    shown = {count: text for text, count in agent.report().counts.items()}
    assert sorted(shown) == [1, 2, 3, 4, 5, 6]
    assert shown[1] == names[0]
    for times, name in enumerate(names[1:], 2):
        assert shown[times].startswith("k" * 16)
        assert str(len(name)) in shown[times].replace(",", "")
        assert len(shown[times]) < 400


def test_awkward_names_stay_distinct(server, watch):
    agent = watch(server)
    for times, name in enumerate([*AWKWARD, CUT_CHINESE], 1):
        server.connect().pipeline([["GET", name]] * times)
    counts = agent.report().counts
    (cut,) = [text for text in counts if text.startswith("热")]
    assert counts == {text: times for times, text in enumerate([*AWKWARD.values(), cut], 1)}
