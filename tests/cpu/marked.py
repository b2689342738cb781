"""Commands that rewrite their arguments or hold secrets, with a mark in all that is no key."""

from pathlib import Path

from costs import errors_in

from support.resp import encode

MARK = "QMARK"
SHORT, LONG = f"{MARK}-v", f"{MARK}-" * 40  # a server stores the two differently
LONG_KEY = "witness:" + "k" * 80
SCRIPT = f"""-- {MARK}
redis.call('SETEX', KEYS[1], 100, ARGV[1])
redis.call('MSET', 'witness:a', ARGV[1], '{LONG_KEY}', '{LONG}')
redis.call('DEL', 'witness:a', '{LONG_KEY}')
redis.call('SADD', 'witness:set', '{SHORT}')
local text = '' for i = 1, 20 do text = text .. '{SHORT}' end
return redis.call('SPOP', 'witness:set') -- {MARK}"""


def rewriting(key, value, dump, sha):
    return [
        ("SET", key, value, "EX", 100),
        ("GETSET", key, value),
        ("SETEX", key, 100, value),
        ("PSETEX", key, 100_000, value),
        ("SET", key, value, "GET"),
        ("GETEX", key, "EX", 100),
        ("GETEX", key, "PERSIST"),
        ("GETDEL", key),
        ("INCRBYFLOAT", key, 1.5),
        ("EXPIRE", key, 0),
        ("HINCRBYFLOAT", key, value, 1.5),
        ("PEXPIREAT", key, 1),
        ("SADD", key, value, f"{value}2", f"{value}3"),
        ("SPOP", key),
        ("SPOP", key, 1),
        ("SPOP", key, 5),
        ("XADD", key, "MAXLEN", "~", 5, "*", value, value),
        ("UNLINK", key),
        ("RPUSH", key, value, value),
        ("BLMOVE", key, key, "LEFT", "RIGHT", 1),
        ("BLPOP", "witness:none", key, 1),
        ("BRPOP", key, 1),
        ("GEOADD", key, 1, 1, value),
        ("BZPOPMIN", key, 1),
        ("RESTORE", key, 100_000, dump, "REPLACE"),
        ("MSET", key, value, "witness:b", value),
        ("MGET", key, "witness:b"),
        ("EVAL", SCRIPT, 1, key, value),
        ("EVALSHA", sha, 1, key, value),
        ("SCRIPT", "LOAD", SCRIPT),
        ("DEL", key, "witness:b"),
    ]


def one_round(server, other):
    """Returns a step that sends every command. `other` has to have SHORT as its password."""
    server.call("ACL", "SETUSER", MARK, "on", f">{SHORT}", "~*", "+@all")
    server.call("SET", "witness:dump", SHORT)
    dump, sha = server.call("DUMP", "witness:dump"), server.call("SCRIPT", "LOAD", SCRIPT)
    migrate, commands = ("MIGRATE", "127.0.0.1", other.port), []
    for key, value in [("witness:k", SHORT), (LONG_KEY, SHORT), ("witness:k", LONG)]:
        plain = rewriting(key, value, dump, sha)
        commands += [*plain, ["MULTI"], *plain, ["EXEC"]] * 40  # MIGRATE waits, so it is rare
        commands += [("AUTH", MARK, SHORT), ("HELLO", 2, "AUTH", MARK, SHORT)]
        commands += [("SET", key, value), (*migrate, key, 0, 9000, "REPLACE", "AUTH", SHORT)]
        keys = ("AUTH2", "default", SHORT, "KEYS", key)
        commands += [("SET", key, value), (*migrate, "", 0, 9000, "REPLACE", *keys)]
    data, client = b"".join(encode(*words) for words in commands), server.connect()
    assert errors_in(client.exchange(data, len(commands))) == []

    def step():  # parsing the replies would leave the server idle
        client.send(data + encode("ECHO", "over"))
        tail = b""
        while not tail.endswith(b"over\r\n"):
            received = client.socket.recv(1 << 20)
            assert received, "the server closed the connection"
            tail = tail[-8:] + received

    return step


def writable_memory(pid):
    """All that the process could have been given: its own memory, and its ring buffers."""
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            addresses, access = line.split()[:2]
            start, end = (int(address, 16) for address in addresses.split("-"))
            if "bpf-map" in line or access.startswith("rw"):
                memory.seek(start)
                yield memory.read(end - start)
