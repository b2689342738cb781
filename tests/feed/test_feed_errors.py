"""Passwords, mistaken options and servers that refuse."""

import pytest
from support.agent import run_to_end
from support.host import free_port, paused, wait_until
from support.load import Load
from support.server import spare_ports

SECRET = "s3cret marker"
GRANTS = (
    "~hotkey:* &hotkey:events +eval +time +info +select +type +pexpire +publish +@sortedset +@hash"
)


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--publish", f"redis://:{SECRET}@127.0.0.1"], "holds a password"),
        (["--publish", f"redis://me:{SECRET}/@127.0.0.1"], "holds a password"),
        (["--publish", f"redis://127.0.0.1?password={SECRET}"], "holds a password"),
        (["--publish", f"me:{SECRET}@127.0.0.1"], "not a Redis URL"),
        ([f"redis://:{SECRET}@127.0.0.1"], "unexpected argument"),
        (["--publish", "rediss://127.0.0.1"], "TLS"),
        (["--publish", "redis://127.0.0.1:65536"], "port"),
        (["--publish", "redis://me@127.0.0.1"], "no password"),
        (["--publish", "redis://127.0.0.1", "--publish-password-file", SECRET], "cannot be read"),
        (["--publish", "redis://127.0.0.1", "--publish-password-file", "/dev/null"], "one line"),
        (["--publish-password-file", "/dev/null"], "needs --publish"),
    ],
)
def test_mistaken_options(words, cause):
    run = run_to_end(*words, "--port", free_port())
    (line,) = run.stderr.splitlines()
    assert run.returncode == 2 and cause in line and "s3cret" not in line


def test_a_user_with_the_documented_grants(flavour, server, start_agent, tmp_path):
    server.call("ACL", "SETUSER", "me", "on", ">" + SECRET, "resetchannels", *GRANTS.split())
    (tmp_path / "password").write_bytes(SECRET.encode() + b"\r\n")
    url = f"redis://me@localhost:{server.port}/3"
    options = ["--publish", url, "--publish-password-file", tmp_path / "password"]
    agent = start_agent(server, "--duration", "1h", *options, "--log-level", "debug")
    server.call("SELECT", 3)
    with Load(server, [("GET", "k")], 8000):
        wait_until(lambda: server.call("ZRANGE", "hotkey:list", 0, -1) == [b"k"], "the entry")
    assert "s3cret" not in agent.log and "cannot publish" not in agent.log


@pytest.mark.parametrize("feed", ["debian", "redis-6.2"])
def test_each_refusal_is_one_line(feed, server, start_server, start_agent, monkeypatch):
    def publish(cause, *options, password="", setup=(), port=None):
        target = start_server(*options, flavour=feed, port=port)
        if setup:
            target.call(*setup)
        monkeypatch.setenv("HOTKEYD_PUBLISH_PASSWORD", password)
        return (
            start_agent(
                server, "--duration", "1h", "--publish", f"redis://127.0.0.1:{target.port}"
            ),
            cause,
        )

    cases = [
        publish("refuses the user or the password", "--requirepass", "other", password=SECRET),
        publish("needs a password", "--requirepass", SECRET),
        publish("refuses AUTH", "--rename-command", "AUTH", "", password=SECRET),
        publish(GRANTS, setup=("ACL", "SETUSER", "default", "-info")),
        publish("read-only replica", "--replicaof", "127.0.0.1", server.port),
        publish("cluster mode", "--cluster-enabled", "yes", port=spare_ports(1)[0]),
        publish("hotkey:list holds a string", setup=("SET", "hotkey:list", "mine")),
        (
            start_agent(
                server, "--duration", "1h", "--publish", f"redis://127.0.0.1:{free_port()}"
            ),
            "refused",
        ),
    ]
    for agent, cause in cases:
        agent.wait_for_log("cannot publish")
    for agent, cause in cases:
        (line,) = agent.log_lines("cannot publish")
        assert cause in line and "; " in line and "s3cret" not in agent.log
        agent.finish()


def test_a_stalled_server_holds_up_neither_counting_nor_the_exit(server, start_server, start_agent):
    feed = start_server()
    with paused(feed.process):
        url = f"redis://127.0.0.1:{feed.port}"
        agent = start_agent(server, "--duration", "1h", "--json", "--exact", "--publish", url)
        server.connect().pipeline([("GET", "k")] * 100)
        assert agent.report().counts == {"k": 100}
