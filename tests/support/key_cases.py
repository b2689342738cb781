"""Commands whose keys cannot be told from the arity alone.

In a template, K stands for a key, A for any other argument and _ for the empty string.
"""

from itertools import count

MOVABLE = [
    *(f"{name} A 0 A" for name in ["EVAL", "EVALSHA", "FCALL"]),
    *(f"{name} A 2 K K A A" for name in ["EVAL", "EVALSHA", "FCALL"]),
    *(f"{name} A 1 K A" for name in ["EVAL_RO", "EVALSHA_RO", "FCALL_RO"]),
    "EVAL A 12 K K K K K K K K K K K K A",
    "LMPOP 2 K K LEFT COUNT 3",
    "ZMPOP 1 K MIN",
    "BLMPOP 1 2 K K LEFT",
    "BZMPOP 1 3 K K K MAX COUNT 2",
    "SINTERCARD 2 K K LIMIT 1",
    "ZINTERCARD 3 K K K",
    "ZDIFF 2 K K WITHSCORES",
    "ZINTER 2 K K WEIGHTS 1 2",
    "ZUNION 1 K AGGREGATE MAX",
    "ZDIFFSTORE K 2 K K",
    "ZINTERSTORE K 1 K WEIGHTS 3",
    "ZUNIONSTORE K 3 K K K AGGREGATE MIN",
    "MSETEX 2 K A K A EX 10",
    "MSETEX 1 K A",
    "XREAD STREAMS K A",
    "xread count 2 block 5 streams K K K A A A",
    "XREADGROUP GROUP A A STREAMS K K > >",
    "XREADGROUP GROUP streams streams COUNT 1 NOACK STREAMS K >",
    "GEORADIUS K 1 2 3 km",
    "GEORADIUS K 1 2 3 km COUNT 3 STORE K",
    "GEORADIUS K 1 2 3 km storedist K ASC",
    "GEORADIUSBYMEMBER K A 3 km STORE K",
    "GEORADIUSBYMEMBER K store 3 km",
    "SORT K",
    "SORT K BY A LIMIT 0 5 GET A GET A ALPHA STORE K",
    "sort K store K desc",
    "SORT K BY store GET store ALPHA",
    "SORT_RO K BY A GET A",
    "MIGRATE A 1 K 0 5",
    "MIGRATE A 1 K 0 5 COPY AUTH A",
    "MIGRATE A 1 _ 0 5 REPLACE KEYS K K K",
    "MIGRATE A 1 _ 0 5 AUTH2 A A KEYS K K",
    "STRALGO LCS KEYS K K",
    "STRALGO LCS IDX KEYS K K",
    "STRALGO LCS STRINGS A A",
    # Redis 6.2 does not list subcommands.
    "MEMORY USAGE K SAMPLES 5",
    "MEMORY DOCTOR",
    "OBJECT ENCODING K",
    "OBJECT HELP",
    "XGROUP CREATE K A $ MKSTREAM",
    "XINFO CONSUMERS K A",
]

# A password that reads like the keyword. Redis 6.2's own GETKEYS takes it for one.
KEYWORD_PASSWORDS = [
    "MIGRATE A 1 _ 0 5 AUTH keys KEYS K K",
    "MIGRATE A 1 _ 0 5 AUTH2 keys keys KEYS K",
]

MODULES = [
    *(f"JSON.{name} K A" for name in "GET DEL TYPE STRLEN ARRLEN OBJKEYS TOGGLE CLEAR".split()),
    *(f"JSON.{name} K A A" for name in "SET MERGE ARRAPPEND NUMINCRBY STRAPPEND".split()),
    "JSON.MGET K K K A",
    "JSON.MSET K A A K A A",
    *(f"BF.{name} K A A" for name in "MADD MEXISTS RESERVE INSERT".split()),
    *(f"{name} K A" for name in "BF.ADD BF.EXISTS CF.ADD CF.EXISTS CF.DEL CF.COUNT".split()),
    "CMS.INCRBY K A 1",
    "CMS.QUERY K A A",
    "CMS.MERGE K 2 K K WEIGHTS 1 2",
    "TOPK.ADD K A",
    "TOPK.LIST K",
    "TDIGEST.ADD K 1 2",
    "TDIGEST.QUANTILE K 0.5",
    "TDIGEST.MERGE K 2 K K COMPRESSION 100",
    "TS.ADD K * 1",
    "TS.GET K",
    "TS.RANGE K - +",
    "TS.MADD K 1 2 K 3 4",
    "TS.MGET FILTER A",
    "TS.MRANGE - + FILTER A",
    "FT.SEARCH A A",
    "FT.AGGREGATE A A",
    "VADD K VALUES 2 1 2 A",
    "VSIM K ELE A",
    "VCARD K",
]

_serial = count()


def unique(stem):
    """An argument that no other command has, and that names its command in a failure."""
    return f"{stem}:{next(_serial)}"


def fill(template):
    """The words of a template, and which of them are keys."""
    parts = template.split()
    words = [unique(parts[0]) if part in ("K", "A") else part.replace("_", "") for part in parts]
    words[0] = parts[0]
    return words, [word for word, part in zip(words, parts) if part == "K"]
