"""Names that are credentials reach the operator's own report, and nothing else."""

from support.host import wait_until
from support.load import Load
from support.metrics import by_label
from support.names import SENSITIVE

NAMES = {*SENSITIVE, "product:12345"}


def heat_and_fetch(server, agent):
    """Makes every name hot. Returns the names in the scrape, and all that others could read."""

    def hot():
        scrape = agent.get("/metrics")
        names = by_label(scrape, "redis_hotkey_hot", "key").keys()
        return len(names) == len(NAMES) and (set(names), scrape + agent.get("/api/v1/report"))

    with Load(server, [["EXISTS", *NAMES]], rate=10_000):
        names, served = wait_until(hot, "every key to be hot")
        assert set(agent.live_report().keys) == names
    for name in names:
        agent.wait_for_log(name)
    return names, served + agent.log


def test_masked_over_http_and_in_logs(server, start_agent):
    masked = []
    for _ in range(2):
        agent = start_agent(server, "--duration", "1h", "--json", listen=True)
        names, public = heat_and_fetch(server, agent)
        assert names & NAMES == {"product:12345"}
        assert {name.split(":")[0] for name in names} == {name.split(":")[0] for name in NAMES}
        assert set(agent.report().keys) == NAMES
        assert [secret for secret in SENSITIVE.values() if secret in public + agent.log] == []
        masked.append(names)
    assert masked[0] == masked[1], "a fleet's agents have to agree on a masked name"


def test_reveal_keys(server, start_agent):
    names, _ = heat_and_fetch(server, start_agent(server, "--reveal-keys", listen=True))
    assert names == NAMES
