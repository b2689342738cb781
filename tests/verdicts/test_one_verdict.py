"""Every output gives the same status and the same first finding."""

import signal

import pytest
from incidents import KEY, TAGGED, TAGGED_SLOT, UNTIL_STOPPED, background, reading, text_verdict
from incidents import until_killed, wait_until_cooled, wait_until_hot
from outputs import Outputs

from page.browser import Browser
from support.host import PATIENCE, wait_until
from support.resp import encode


@pytest.fixture
def browser():
    started = Browser()
    yield started
    started.driver.quit()


def printed(run):
    """Ends a run without a word to its server, which may not answer. Its status and findings."""
    run.process.send_signal(signal.SIGINT)
    assert run.process.wait(PATIENCE) == 0, run.log
    status, headline, findings = text_verdict(run.output)
    if findings and findings[0][0].startswith("HOT"):
        assert findings[0][1] in headline
    return status, findings


def test_every_output_tells_each_incident_alike(
    browser, node, server, rig, start_agent, cleanup, tmp_path
):
    def start_run(*options, watched=node):
        """Only a run prints the text report, so each incident has one beside the service."""
        return start_agent(watched, *UNTIL_STOPPED, *options)

    outputs = Outputs(cleanup, tmp_path / "a", browser, rig, node)
    with background(node):
        # A key.
        run, longer_run = start_run(), start_run()
        with reading(node, [KEY], 6000):
            outputs.wait_for_agreement("hot", ("key", KEY))
            wait_until_hot(run, longer_run)
            assert printed(run) == ("hot", [("HOT", KEY)])

        # It has just cooled. A run tells of all of its time, so one that saw the spell keeps it.
        run = start_run()
        outputs.wait_for_agreement("calm")
        wait_until_cooled(longer_run)
        assert printed(run) == ("calm", [])
        assert printed(longer_run)[1] == [("COOLED", KEY)]

        # A slot.
        run = start_run()
        with reading(node, TAGGED, 6000):
            outputs.wait_for_agreement("hot", ("slot", TAGGED_SLOT))
            run.wait_for_log(f'slot "{TAGGED_SLOT}" is hot')
            assert printed(run) == ("hot", [("HOT SLOT", TAGGED_SLOT)])

    # The server stalls during a spell, and then exits.
    run, longer_run = start_run(), start_run()
    with until_killed(node, reading(node, ["cart"], 6000)):
        wait_until_hot(run, longer_run, key="cart")
        outputs.wait_for_agreement("hot", ("key", "cart"))
        node.connect().send(encode("DEBUG", "SLEEP", 3600))
        outputs.wait_for_agreement("stalled", ("key", "cart"))
        run.wait_for_log("status: stalled")
        assert printed(run) == ("stalled", [("HOT", "cart")])
    outputs.wait_for_agreement("exited")
    longer_run.process.wait(PATIENCE)  # it ends with its only server
    assert printed(longer_run) == ("exited", [("UNWATCHED", "cart")])

    # The agent pauses during a spell. That takes a budget which it cannot keep.
    budget = ("--max-cpu", "0.0005")
    with reading(server, [KEY], 8000):
        run = start_run(*budget, watched=server)
        outputs = Outputs(cleanup, tmp_path / "b", browser, rig, server, *budget)
        wait_until(lambda: "paused for" in outputs.log, "the pause")
        run.wait_for_log("paused for")
        for _ in range(2):  # the second takes two seconds, in which an unheld spell would cool
            outputs.wait_for_agreement("hot", ("key", KEY))
        assert printed(run) == ("hot", [("HOT", KEY)])
