"""LeakSanitizer has to trace the agent at exit, by which time the agent has dropped privileges."""

import signal

from support.host import HOTKEYD, PATIENCE


def test_leaks_are_looked_for_at_exit(server, start_agent, monkeypatch):
    # Forbidden to follow pointers from globals, it takes what they hold for leaks.
    monkeypatch.setenv("LSAN_OPTIONS", "use_globals=0")
    agent = start_agent(server, listen=True)
    agent.process.send_signal(signal.SIGTERM)
    assert agent.process.wait(PATIENCE) != 0
    report = HOTKEYD.with_name("reports") / f"report.{agent.pid}"
    assert "LeakSanitizer: detected memory leaks" in report.read_text()
    report.unlink()
