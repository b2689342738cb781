import pytest

pytest.register_assert_rewrite("incidents")

from incidents import KEY  # noqa: E402

from feed.feed_rig import Rig  # noqa: E402
from support.server import spare_ports  # noqa: E402


@pytest.fixture
def server(start_server):
    """Holds KEY, and takes clients from any loopback address."""
    options = ("--protected-mode", "no", "--enable-debug-command", "yes")
    started = start_server(*options, port=spare_ports(1)[0])
    started.call("SET", KEY, 1)
    return started


@pytest.fixture
def node(start_server):
    """A cluster of one. It answers reads in the two seconds before it calls itself up."""
    options = ("--cluster-enabled", "yes", "--cluster-allow-reads-when-down", "yes")
    started = start_server(*options, "--enable-debug-command", "yes", port=spare_ports(1)[0])
    started.call("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    return started


@pytest.fixture
def rig(cleanup):
    started = cleanup.enter_context(Rig())
    started.start_feed()
    return started
