"""Key names that are awkward to show, and names that must not be shown."""

# The bytes of each name, and the text that every output gives it.
AWKWARD = {
    b"\xfe": r"\xfe",
    b"\xff": r"\xff",
    rb"\xff": r"\\xff",
    b"": "",
    b'quo"te': 'quo"te',
    b"new\nline": r"new\x0aline",
    b"\x1b[2J": r"\x1b[2J",
    b"nul\0byte": r"nul\x00byte",
    "商品:1".encode(): "商品:1",
}

# Three bytes a character, so the limit of 256 bytes falls inside one.
CUT_CHINESE = ("热" * 100).encode()

# Each name, and the part of it that masking has to hide.
SENSITIVE = {
    "session:q7Zk2LmX9vTb4RwYc8NdH3sJp6Gf": "vTb4RwYc8NdH3sJp6Gf",
    "order:3f2b8c1e-7a4d-4e9b-b6c5-91d0e8a7f234": "4e9b-b6c5-91d0e8a7f234",
    "user:alice.liddell@example.com": "liddell@example.com",
    "jwt:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.Xk3vB9qLm2Zt7RwP5cYd8HnJ": "qLm2Zt7RwP5cYd8HnJ",
}
