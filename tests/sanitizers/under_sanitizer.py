"""A pytest plugin that fits the system tests to an agent built with a sanitizer."""

import math

from pytest import MonkeyPatch


def pytest_sessionstart(session):
    # Not at the top: conftest.py must first have asked pytest to rewrite their assertions.
    from support import vitals
    from support.agent import Agent
    from support.host import PATIENCE

    def stop_in_order(agent, *_):
        """A killed agent would skip its shutdown, and the search for leaks that follows it."""
        try:
            if agent.process.poll() is None:
                agent.process.terminate()
                assert agent.process.wait(PATIENCE) == 0, agent.log
        finally:
            agent.kill()

    patch = MonkeyPatch()
    session.config.add_cleanup(patch.undo)
    patch.setattr(Agent, "__exit__", stop_in_order)
    patch.setattr(vitals, "MOST_MEBIBYTES", math.inf)  # the sanitizer's own memory exceeds it
