"""An output that fails shows in the metrics, where an alert can see it."""

from incidents import publishing

from support.host import wait_until
from support.metrics import by_label


def wait_for_failing(agent, **outputs):
    def failing():
        return by_label(agent.get("/metrics"), "hotkeyd_output_failing", "output")

    wait_until(lambda: failing() == outputs, f"hotkeyd_output_failing to be {outputs}")


def test_a_failing_feed_is_a_metric(server, start_agent, rig):
    rig.feed.call("SET", "hotkey:list", "not a sorted set")
    agent = start_agent(server, *publishing(rig), listen=True)
    agent.wait_for_log("cannot publish")
    wait_for_failing(agent, feed=1, history=0)
    rig.feed.call("DEL", "hotkey:list")
    wait_for_failing(agent, feed=0, history=0)


def test_a_failing_history_is_a_metric(server, start_agent, tmp_path):
    (tmp_path / "history.db").symlink_to(tmp_path / "elsewhere")
    agent = start_agent(server, "--state-dir", tmp_path, listen=True)
    agent.wait_for_log("not a plain file")
    wait_for_failing(agent, history=1)
    (tmp_path / "history.db").unlink()
    wait_for_failing(agent, history=0)
