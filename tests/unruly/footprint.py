"""What a process holds."""

import re
from pathlib import Path

MIB = 1 << 20
MODEST_MEMORY = 32 * MIB


def peak_memory(process):
    return 1024 * int(
        re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    )


def descriptors(process):
    return len(list(Path(f"/proc/{process.pid}/fd").iterdir()))
