"""Slow, oversized and countless HTTP requests hold up neither detection nor a scrape."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from threading import Event

import pytest

from support.host import PATIENCE, wait_until
from support.load import Load
from support.metrics import by_label
from support.vitals import MOST_MEBIBYTES, descriptors, mebibytes

MIB = 1 << 20
KEY = "product:12345"
HEAD = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n"
MOST_CONNECTIONS = 128


def connect(agent, opening=b""):
    client = socket.create_connection(("127.0.0.1", agent.port), PATIENCE)
    with suppress(ConnectionError):  # the server need not hear an oversized request out
        client.sendall(opening)
    return client


@contextmanager
def repeating(action, pause=0, threads=1):
    stopping = Event()

    def repeat():
        action()
        while not stopping.wait(pause):
            action()

    with ThreadPoolExecutor(threads) as pool:
        runs = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            stopping.set()
        for run in runs:
            run.result()


@contextmanager
def dripping(agent, openings):
    """Clients that go on at a byte a second, and read nothing."""

    def drip():
        for client in clients:
            with suppress(ConnectionError):
                client.send(b"a")

    with ExitStack() as stack:
        clients = [stack.enter_context(connect(agent, opening)) for opening in openings]
        with repeating(drip, pause=1):
            yield


def slow(agent):
    page = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
    return dripping(agent, [page, HEAD + b"X: "] * 50)


def oversized(agent):
    filler = b"a" * 8 * MIB
    requests = [
        HEAD + b"X: " + filler + b"\r\n\r\n",
        HEAD + b"X: y\r\n" * 2000 + b"\r\n",
        b"GET /" + filler + b" HTTP/1.1\r\n\r\n",
        b"GET /api/v1/server?name=" + b"%ff" * 5000 + b" HTTP/1.1\r\nHost: localhost\r\n\r\n",
        HEAD + b"Content-Length: %d\r\n\r\n" % 2**40 + filler,
    ]

    def send_all():
        for request in requests:
            with connect(agent, request) as client, suppress(ConnectionError):
                client.recv(MIB)

    return repeating(send_all, pause=0.1)


@contextmanager
def idle(agent):
    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(connect(agent))
        yield


def flood(agent):
    def fetch_all():
        for path in ["/metrics", "/api/v1/report", "/api/v1/history", "/"]:
            agent.request(path)

    return repeating(fetch_all, threads=16)


@pytest.mark.parametrize("abuse", [slow, oversized, idle, flood])
def test_a_key_is_found_hot_meanwhile(server, start_agent, abuse):
    def found():
        assert descriptors(agent.pid) <= at_rest + MOST_CONNECTIONS + 8  # and the history
        return agent.log_lines(KEY, " hot")

    agent = start_agent(server, "--window", "2s", listen=True)
    at_rest = descriptors(agent.pid)
    with ExitStack() as load:
        with abuse(agent):
            load.enter_context(Load(server, [["GET", KEY]], rate=4000))
            wait_until(found, "the key to be logged as hot")
        wait_until(
            lambda: KEY in by_label(agent.get("/metrics"), "redis_hotkey_hot", "key"), "a scrape"
        )
    assert mebibytes(agent.pid, "VmHWM") < MOST_MEBIBYTES
    wait_until(lambda: descriptors(agent.pid) <= at_rest + 3, "the connections to be closed")


@pytest.mark.parametrize(
    "rest",
    [b"X: ", b"Content-Length: 1000000\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\nfffff\r\n"],
    ids=["head", "body", "chunk"],
)
def test_dripping_clients_keep_no_scrape_out(server, start_agent, rest):
    agent = start_agent(server, listen=True)
    with dripping(agent, [HEAD + rest] * 3 * MOST_CONNECTIONS):
        assert agent.metric("hotkeyd_server_up") == 1
