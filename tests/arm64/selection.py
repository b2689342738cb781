"""A pytest plugin for the arm64 guest: leaves out, and lists, the tests that cannot run there."""

import pytest

pytest.register_assert_rewrite("support")

from support.host import has_socket_hook  # noqa: E402

left_out = {}


def missing_for(item, socket_hook):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if parameters.get("flavour", "debian") != "debian":
        return "a server that Debian does not have"
    if item.originalname == "test_ioredis":
        return "Node.js"
    if parameters.get("hook") == "socket" and not socket_hook:
        return "the socket tracepoints"
    return None


def pytest_collection_modifyitems(config, items):
    socket_hook = has_socket_hook()
    for item in list(items):
        if missing := missing_for(item, socket_hook):
            items.remove(item)
            left_out.setdefault(missing, []).append(item.nodeid)
            config.hook.pytest_deselected(items=[item])


def pytest_terminal_summary(terminalreporter):
    for missing, names in left_out.items():
        terminalreporter.section(f"{len(names)} deselected for want of {missing}", sep="-")
        terminalreporter.line("\n".join(names))
