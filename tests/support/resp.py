"""A RESP client that leaves every byte, and the boundary of every write, to the test."""

import socket
from dataclasses import dataclass

from support.host import PATIENCE


@dataclass
class Error:
    text: str


def as_bytes(word):
    return word if isinstance(word, bytes) else str(word).encode()


def encode(*words):
    """One command as an array of bulk strings."""
    bulks = (b"$%d\r\n%b\r\n" % (len(word), word) for word in map(as_bytes, words))
    return b"*%d\r\n" % len(words) + b"".join(bulks)


def inline(*words):
    """One command as a line of text. Words are quoted only where they have to be."""

    def quote(word):
        if word and all(32 < byte < 127 and byte not in b"\"'" for byte in word):
            return word
        return b'"' + b"".join(b"\\x%02x" % byte for byte in word) + b'"'

    return b" ".join(quote(as_bytes(word)) for word in words) + b"\r\n"


class Connection:
    def __init__(self, address, source=None):
        """`address` is (host, port), or the path of a Unix socket. `source` is the local host."""
        if isinstance(address, tuple):
            self.socket = socket.create_connection(address, PATIENCE, source and (source, 0))
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        else:
            self.socket = socket.socket(socket.AF_UNIX)
            self.socket.settimeout(PATIENCE)
            try:
                self.socket.connect(str(address))
            except OSError:
                self.socket.close()
                raise
        self._input = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._input.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def reply(self):
        """The next reply: bytes, an int, None, an Error or a list. Maps come flattened."""
        line = self._input.readline()
        if not line:
            raise ConnectionError("the server closed the connection")
        kind, rest = line[:1], line[1:-2]
        if kind == b"_" or (kind in b"$*" and rest == b"-1"):
            return None
        if kind == b"-":
            return Error(rest.decode(errors="replace"))
        if kind == b":":
            return int(rest)
        if kind in b"$=":
            return self._input.read(int(rest) + 2)[:-2]
        if kind in b"*~>%":
            return [self.reply() for _ in range(int(rest) * (2 if kind == b"%" else 1))]
        return rest

    def exchange(self, data, replies):
        """Sends `data` in one write and returns that many replies."""
        self.send(data)
        return [self.reply() for _ in range(replies)]

    def call(self, *words):
        return self.exchange(encode(*words), 1)[0]

    def pipeline(self, commands):
        return self.exchange(b"".join(encode(*words) for words in commands), len(commands))
