"""Servers and agents in containers, made of real namespaces."""

import subprocess

from support.agent import Agent

LOOPBACK_UP = 'ip link set lo up && exec "$@"'


def container(host_name_file):
    """Runs a command as PID 1, with a network and an /etc/hostname of its own."""
    script = f'mount --bind "$0" /etc/hostname && {LOOPBACK_UP}'
    return [
        "unshare",
        "--pid",
        "--net",
        "--mount",
        "--kill-child",
        "sh",
        "-c",
        script,
        host_name_file,
    ]


def counts_by_label(agent):
    return {
        entry["server"]: {row["key"]: row["count"] for row in entry["keys"]}
        for entry in agent.report().json["servers"]
    }


def test_two_containers_with_one_port_and_one_pid(port, discover, start_server, tmp_path):
    def start(name):
        (tmp_path / name).write_text(name + "\n")
        server = start_server(port=port, prefix=container(tmp_path / name))
        assert server.info("server")["process_id"] == "1"
        return server

    red, blue = start("red"), start("blue")
    agent = discover([port], [red, blue])
    red.call("GET", "r")
    blue.call("GET", "b")
    red.settle()
    red.stop()
    agent.wait_for_log("has exited")
    red = start("red")
    agent.wait_for_log("watching", f"{port}@red", times=2)
    red.call("GET", "r")
    red.settle()
    assert counts_by_label(agent) == {f"{port}@red": {"r": 2}, f"{port}@blue": {"b": 1}}


def test_named_network_beside_the_host(port, discover, start_server, cleanup):
    name = f"hotkeyd-test-{port}"
    subprocess.run(["ip", "netns", "add", name], check=True)
    cleanup.callback(subprocess.run, ["ip", "netns", "delete", name], check=True)
    prefix = ["ip", "netns", "exec", name, "sh", "-c", LOOPBACK_UP, "sh"]
    inside, outside = start_server(port=port, prefix=prefix), start_server(port=port)
    agent = discover([port], [inside, outside])
    inside.call("GET", "in")
    outside.call("GET", "out")
    assert counts_by_label(agent) == {f"{port}@{name}": {"in": 1}, str(port): {"out": 1}}


def test_agent_in_a_container_with_the_hosts_pids(port, start_server):
    server = start_server(port=port)
    prefix = ["unshare", "--mount", "--net", "--uts", "--ipc"]
    with Agent([server], "--duration", "1h", "--json", ports=[port], prefix=prefix) as agent:
        server.connect().call("GET", "k")
        assert counts_by_label(agent) == {str(port): {"k": 1}}
