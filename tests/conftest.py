"""Fixtures. Every test gets servers and agents of its own, which end with it."""

import os
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("support")

from support.agent import Agent  # noqa: E402
from support.host import HOTKEYD, has_socket_hook  # noqa: E402
from support.server import PROGRAMS, Server  # noqa: E402

IN_CI = os.environ.get("CI") == "true"
LEFT_OUT = pytest.StashKey[str]()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Leaves out the tests of servers, and of the hook, that this machine lacks. CI fails them."""
    if IN_CI:
        return
    absent = {name for name in PROGRAMS if name != "debian" and not PROGRAMS[name].exists()}
    socket_hook = has_socket_hook()
    wanted, left_out = set(), []
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        lacks = absent & {parameters.get("flavour"), parameters.get("feed")}
        if parameters.get("hook") == "socket" and not socket_hook:
            lacks.add("the socket hook of Linux 6.3")
        if lacks:
            wanted |= lacks
            left_out.append(item)
    if left_out:
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)
        line = f"left out {len(left_out)} tests for want of {', '.join(sorted(wanted))}"
        remedy = "; ./dev deps --servers fetches servers, with micromamba"
        config.stash[LEFT_OUT] = line + (remedy if wanted & absent else "")


def pytest_terminal_summary(terminalreporter, config):
    if LEFT_OUT in config.stash:
        terminalreporter.line(config.stash[LEFT_OUT], yellow=True)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """CI has everything installed, so there a skip means that something went untested."""
    report = (yield).get_result()
    if report.skipped and IN_CI:
        report.outcome = "failed"
        report.longrepr = f"nothing may be skipped in CI: {report.longrepr}"


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(params=["socket", "syscall"])
def hook(request):
    """Runs the test once with each hook. `watch` picks it up."""
    if request.param == "socket" and not has_socket_hook():
        pytest.skip("this kernel has no socket tracepoints")
    return request.param


@pytest.fixture(params=PROGRAMS)
def flavour(request):
    """Runs the test once with each server. `start_server` picks it up."""
    assert PROGRAMS[request.param].exists(), "the server is missing; run ./dev deps --servers"
    return request.param


def chosen(request, fixture, default):
    return request.getfixturevalue(fixture) if fixture in request.fixturenames else default


@pytest.fixture
def start_server(request, cleanup):
    def start(*options, **settings):
        settings.setdefault("flavour", chosen(request, "flavour", "debian"))
        return cleanup.enter_context(Server(*options, **settings))

    return start


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def start_agent(cleanup):
    """start_agent(server or servers, *options, listen=False, prefix=()), with no option added."""
    assert os.geteuid() == 0, "these tests load BPF programs; run them as root"
    assert HOTKEYD.exists(), f"{HOTKEYD} is missing; run ./dev build"

    def start(servers, *options, **settings):
        servers = [servers] if isinstance(servers, Server) else servers
        agent = cleanup.enter_context(Agent(servers, *options, **settings))
        cleanup.callback(lambda: print(agent.log))  # pytest shows it if the test failed
        return agent

    return start


@pytest.fixture
def watch(request, start_agent):
    """Starts a run that `agent.report()` ends. It is exact unless `sampling` says otherwise."""

    def start(*servers, sampling=("--exact",), listen=False):
        options = ["--duration", "1h", "--json", "--top", 1000, *sampling]
        options += ["--hook", chosen(request, "hook", "auto")]
        return start_agent(servers, *options, listen=listen)

    return start
