"""Every command that a server lists, with the server itself saying which arguments are keys."""

from collections import Counter

import pytest

from support import key_cases
from support.resp import Error, encode, inline

# Cluster routing makes the server list these arguments as keys: shard channels and a cursor.
ROUTED_BY_OTHER_THAN_KEYS = {"spublish", "ssubscribe", "sunsubscribe", "clusterscan"}
# Replication is not client load, and the test's own plumbing sends AUTH and PING.
NOT_TALLIED = {"sync", "psync", "replconf", "auth", "ping"}

each_form = pytest.mark.parametrize("form", [encode, inline], ids=["array", "inline"])


def listed_commands(server):
    """(words of the name, arity, flags) of each command, or of each of its subcommands."""
    for entry in server.call("COMMAND"):
        subcommands = entry[9] if len(entry) > 9 else []
        for name, arity, flags, *_ in subcommands or [entry]:
            yield name.decode().split("|"), arity, flags


def keys_by_server(server, words):
    if words[0] == "pfmerge" and len(words) == 2:
        return words[1:]  # Some servers write this key but, with no source given, do not list it.
    with server.connect() as client:
        keys = client.call("COMMAND", "GETKEYS", *words)
    if isinstance(keys, Error) or words[0] in ROUTED_BY_OTHER_THAN_KEYS:
        return []
    return [key.decode() for key in keys]


def cases_for(server):
    """(words, keys) for everything the server lists."""
    templates = [key_cases.fill(template) for template in key_cases.MOVABLE]
    templated = {words[0].lower() for words, _ in templates}
    cases, listed = [], set()
    for name, arity, flags in listed_commands(server):
        listed.add(name[0])
        if len(name) == 1 and name[0] in templated:
            continue
        assert b"movablekeys" not in flags, f"{name} needs a template in key_cases.MOVABLE"
        for length in [arity] if arity > 0 else [-arity, -arity + 4]:
            words = name + [key_cases.unique("|".join(name)) for _ in range(length - len(name))]
            cases.append((words, keys_by_server(server, words)))
    for words, keys in templates:
        if words[0].lower() in listed:
            assert sorted(keys_by_server(server, words)) == sorted(keys), words
            cases.append((words, keys))
    return cases


def check(server, watch, cases, form):
    # This user may run nothing, so SHUTDOWN and its like are read and refused. RESET would undo
    # that for later commands, hence a connection for each.
    server.call("ACL", "SETUSER", "powerless", "on", "nopass", "-@all")
    agent = watch(server)
    for words, _ in cases:
        with server.connect() as client:
            assert client.call("AUTH", "powerless", "any") == b"OK"
            (reply,) = client.exchange(form(*words), 1)
            assert isinstance(reply, Error) or words[0] in {"auth", "hello", "quit", "reset"}
    expected = Counter(key for _, keys in cases for key in keys)
    assert 0 < len(expected) < 1000, "the report has to have room for a key too many"

    report = agent.report()
    assert report.counts == expected
    sent = Counter(words[0].lower() for words, _ in cases)
    seen = {name: count for name, count in report.commands.items() if count}
    for name in NOT_TALLIED:
        sent.pop(name, None)
        seen.pop(name, None)
    assert seen == sent


@each_form
def test_every_listed_command(flavour, server, watch, form):
    cases = cases_for(server)
    assert sum(bool(keys) for _, keys in cases) > 200
    check(server, watch, cases, form)


@each_form
def test_module_commands_and_keyword_passwords(server, watch, form):
    templates = key_cases.MODULES + key_cases.KEYWORD_PASSWORDS
    check(server, watch, [key_cases.fill(template) for template in templates], form)
