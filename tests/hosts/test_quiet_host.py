"""Where the hook costs next to nothing, it stays attached."""

import time

from support.host import wait_until


def test_a_quiet_host_is_counted_exactly_by_default(server, watch, hook):
    def run_without_looks():
        agent = watch(server, sampling=())
        client = server.connect()
        for number in range(100):
            client.call("GET", f"key:{number % 4}")
            time.sleep(0.02)  # the pace is what makes the server quiet
        report = agent.report()
        return report.json["looks"] == 0 and report

    # Other work on this machine can make it busy for a while.
    report = wait_until(run_without_looks, "a run without looks")
    assert report.json["attached_seconds"] > 0.99 * report.json["duration_seconds"]
    assert report.counts == {f"key:{number}": 25 for number in range(4)}
    report.assert_complete()
