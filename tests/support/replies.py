"""Sizes of replies on the wire, and the figures that a report draws from replies."""

from support.host import wait_until

OK = len(b"+OK\r\n")
QUEUED = len(b"+QUEUED\r\n")
NULL = {2: len(b"$-1\r\n"), 3: len(b"_\r\n")}


def bulk(length):
    """The size of a bulk string whose value has `length` bytes."""
    return len(b"$%d\r\n" % length) + length + 2


def store(server, **lengths):
    """Gives each key a value of that length."""
    for key, length in lengths.items():
        server.call("SET", key, b"v" * length)


def speaking(server, protocol):
    """A new connection that uses RESP2 or RESP3."""
    client = server.connect()
    client.call("HELLO", protocol)
    return client


def wait_until_blocked(server):
    wait_until(lambda: server.info("clients")["blocked_clients"] == "1", "a blocked client")


def column(report, field):
    return {name: row[field] for name, row in report.keys.items()}


def assert_paired(report):
    report.assert_complete()
    assert report.coverage["unpaired_replies"] == 0, report.coverage
