"""Runs a program under a seccomp filter that kills it for the system calls behind uprobes."""

import ctypes
import os
import struct
import sys

URETPROBE, UPROBE = 335, 336
LOAD_WORD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, KILL = 0x7FFF0000, 0x80000000
PR_SET_SECCOMP, MODE_FILTER = 22, 2

steps = [
    (LOAD_WORD, 0, 0, 0),
    (JUMP_IF_EQUAL, 2, 0, URETPROBE),
    (JUMP_IF_EQUAL, 1, 0, UPROBE),
    (RETURN, 0, 0, ALLOW),
    (RETURN, 0, 0, KILL),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program = struct.pack("HP", len(steps), ctypes.addressof(code))
assert ctypes.CDLL(None).prctl(PR_SET_SECCOMP, MODE_FILTER, program) == 0
os.execv(sys.argv[1], sys.argv[1:])
