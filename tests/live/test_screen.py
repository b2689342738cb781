"""What the live view shows, and what its keys do."""

import re
import unicodedata

from redis.crc import key_slot
from support.host import free_port
from support.load import Load
from support.server import PROGRAMS

COLOR = re.compile(r"\x1b\[(\d+;)*3[0-8][;m]")
NAMES = ["商品:热门", "<script>alert(1)</script>", "\x1b]2;owned\x07", "长" * 60]
SPIN = """local start = redis.call('TIME')[1]
repeat for _ = 1, 1e6 do end until redis.call('TIME')[1] - start > tonumber(ARGV[1])"""


def columns(text):
    return sum(2 if unicodedata.east_asian_width(each) == "W" else 1 for each in text)


def test_the_first_screen_explains_the_worst_key_of_the_worst_server(start_server, terminal):
    calm, troubled = start_server(), start_server()
    with Load(troubled, [("GET", "product:1")] * 9 + [("SET", "other", "v")], 5000):
        terminal.start([calm, troubled])
        screen = terminal.wait_for("is hot", "Advice")
        for answer in [
            rf"{troubled.port} \(pid {troubled.pid}\) +worst of 2",
            r"Coverage Good",
            r'Verdict +hot: Key "[^"]+" is hot *\n',
            r"─ product:1 ─",
            r"Hot by +.*misses: .*/s; peak",
            r"Since +(before )?\d\d:\d\d:\d\d",
            r"100% reads, 0% writes, 100% misses",
            r"From +127.0.0.1 \(100%\)",
            r"Advice +absent",
            r"Log +.*is hot",
        ]:
            assert re.search(answer, screen), answer
        assert COLOR.search(terminal.styled_screen)

        terminal.press("n")
        terminal.wait_for(f"pid {calm.pid}", "no request has arrived", without=["No hot keys"])
        terminal.press("Escape")
        terminal.wait_for(f"pid {troubled.pid}")
        terminal.press("q")
        terminal.assert_restored()
    terminal.wait_for("is hot")
    terminal.assert_status(0)


def test_names_stay_text_and_line_up_at_any_size(server, terminal):
    with Load(server, [("GET", name) for name in NAMES], 200):
        terminal.start([server], environment="NO_COLOR=1")
        screen = terminal.wait_for("商品:热门", "<script>", r"\x1b]2;owned\x07", "长…", "▇")
        rows = [line.rstrip() for line in screen.splitlines() if " 100%  " in line]
        assert [columns(row) for row in rows] == [80] * len(NAMES)
        assert terminal.fact("pane_title") != "owned"
        assert not COLOR.search(terminal.styled_screen)
        for width, height, text in [
            (240, 50, "长" * 60),
            (1, 1, ""),
            (20, 5, "Too small"),
            (30, 10, "REQ/S"),
            (80, 24, "MISSES"),
        ]:
            terminal.tmux("resize-window", "-x", width, "-y", height)
            terminal.wait_for(text)


def test_a_terminal_without_utf8_gets_ascii(server, terminal):
    with Load(server, [("GET", "热")], 200):
        terminal.start([server], environment="LC_ALL=C")
        assert terminal.wait_for(r"\xe7\x83\xad", "#").isascii()


def test_tabs_sorting_filtering_and_pause(server, terminal):
    with Load(server, [("GET", "zebra")] * 3 + [("SET", "苹果", "v"), ("GET", "ant")], 300):
        terminal.start([server])
        terminal.wait_for("─ zebra ─", "No hot keys")
        for keys, text in [
            (["s"] * 5, "─ 苹果 ─"),
            (["s"] * 2, "─ ant ─"),
            (["r"], "─ 苹果 ─"),
            (["Down"], "─ zebra ─"),
            (["Enter"], f"Slot     {key_slot(b'zebra')}"),
            (["3"], "─ 127.0.0.1 ─"),
            (["Tab"], f"─ {key_slot(b'zebra')} ─"),
            (["Right"], "─ get ─"),
            (["?"], "counting goes on"),
            (["1", "/", "果"], "─ 苹果 ─"),
            (["q"], "No ranked name matches"),
            (["BSpace", "BSpace", "AN", "Enter"], "─ ant ─"),
            (["Escape"], "─ zebra ─"),
            (["p"], "PAUSED"),
        ]:
            terminal.press(*keys)
            screen = terminal.wait_for(text)
        server.call("GET", "newcomer")
        terminal.wait_for_report("newcomer")
        assert terminal.screen == screen
        terminal.press("p")
        terminal.wait_for("newcomer", without=["PAUSED"])


def line_with(screen, text):
    return next(line for line in screen.splitlines() if text in line)


def test_a_costly_key_comes_before_a_busy_one(start_server, terminal):
    server = start_server("--protected-mode", "no")  # it would refuse 127.0.0.2
    server.call("RPUSH", "inbox", *range(100_000))
    server.call("SET", "busy", "v")
    costly = Load(server, [("LPOS", "inbox", "absent")], 300, source="127.0.0.2")
    with costly, Load(server, [("GET", "busy")], 2000):
        terminal.start([server], "--hot-cpu", 0.05, environment="LC_ALL=C NO_COLOR=1")
        screen = terminal.wait_for('Key "inbox" is hot', "- inbox -", "LPOS walks", "by CPU")
        for answer in [
            r"CPU +\[#+[=+. ]*\] # commands [\d.]+%",
            r"REQ/S +SHARE +CPU +BYTES/S +WRITES +MISSES +KEY",
            r"HOT +[\d.]+ +[\d.]+% +[1-9][\d.]*% .* inbox",
            r"Hot by +cpu: .* of a core; peak",
            r"From +127.0.0.2 \(100%\), by CPU",
        ]:
            assert re.search(answer, screen), answer
        assert screen.isascii()

        for keys, busiest, costliest in [
            (["1", "s"], "busy", "inbox"),
            (["2", "s"], "busy", "inbox"),
            (["3"], "127.0.0.1", "127.0.0.2"),
            (["5"], "get", "lpos"),
        ]:
            terminal.press(*keys)
            terminal.wait_for("vREQ/S", f"- {busiest} -")
            terminal.press("s", "s")
            terminal.wait_for("vCPU", f"- {costliest} -")


def test_a_command_that_names_no_key_shows_no_made_up_rate(server, terminal):
    server.call("MSET", *(word for number in range(50_000) for word in (f"item:{number}", "v")))
    with Load(server, [("KEYS", "draft:*")], 100):
        terminal.start([server], "--hot-cpu", 0.05)
        screen = terminal.wait_for('─ command "keys draft:*" ─', "index set")
    assert re.match(r" +HOT +- +- +[\d.]+% +- +- +- +command", line_with(screen, "HOT"))
    assert re.search(r"Hot by +cpu: [\d.>]+% of a core; peak [\d.>]+% of a core", screen)
    assert "reads" not in screen


def test_cpu_that_is_not_attributed_is_a_dash(start_server, terminal, tmp_path):
    program = tmp_path / "redis-server"
    original = PROGRAMS["debian"].read_bytes()
    program.write_bytes(original.replace(b"server\0", b"hidden\0", 1))  # among its symbols
    program.chmod(0o755)
    server = start_server(program=program)
    with Load(server, [("GET", "steady")], 100):
        terminal.start([server])
        screen = terminal.wait_for("CPU is not told", "─ steady ─")
    assert re.match(r" +[\d.]+ +100% +- +[\d.]+ k?B ", line_with(screen, " steady"))
    assert "Good" in line_with(screen, "Coverage")


def test_a_stall_leaves_the_coverage_good(server, terminal):
    with Load(server, [("GET", "steady")], 100):
        terminal.start([server])
        terminal.wait_for("steady")
        server.call("EVAL", SPIN, 0, 2)
        screen = terminal.wait_for("Lately", "a stall of", '─ script "eval-')
    assert "Good" in line_with(screen, "Coverage")


def test_a_screen_without_servers_says_so(terminal):
    terminal.start([], "--port", free_port())
    terminal.wait_for("server was found", "will appear here")
