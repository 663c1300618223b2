"""Builds and runs the clients in examples/ against a real server.

GUESSD=target/debug/guessd pytest tests/clients
"""

import re
import socket
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from support import EXAMPLES, GUESSD, PATIENCE, Result, compile_c, compile_java, environment, run

HOST = "127.0.0.1"
MORE_TASKS = """
[[task]]
name = "hello"
login = true

[[task]]
name = "brief"
game = "forecast constant"
moves = 7
notes = true
receipt = true
"""


def fields(line: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in line.partition("#")[0].split() if "=" in word)


@contextmanager
def closed_port() -> Iterator[int]:
    """A port that is ours, and where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind((HOST, 0))
        yield reserved.getsockname()[1]


@contextmanager
def scripted_server(greeting: bytes, *replies: bytes) -> Iterator[int]:
    """For what guessd never does: gives one client these replies, a command each, and hangs up."""

    def serve() -> None:
        with listener.accept()[0] as connection, connection.makefile("rb") as commands:
            connection.sendall(greeting)
            for reply in replies:
                commands.readline()
                connection.sendall(reply)
            connection.shutdown(socket.SHUT_WR)
            commands.read()

    with socket.create_server((HOST, 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE)
        served = pool.submit(serve)
        yield listener.getsockname()[1]
        served.result()


class ClientTest(unittest.TestCase):
    folder: Path
    port: int

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        lab = cls.folder / "lab.toml"
        lab.write_text(run(GUESSD, "lab", "example").stdout + MORE_TASKS)
        flags: list[str | Path] = [
            "--listen",
            f"{HOST}:0",
            "--web",
            "off",
            "--data",
            cls.folder / "guessd.db",
            "--lab",
            lab,
        ]
        log = cls.folder / "log"
        with log.open("w") as errors:
            server = subprocess.Popen(
                [GUESSD, *flags],
                env=environment(),
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        cls.addClassCleanup(server.communicate)
        cls.addClassCleanup(server.kill)
        assert server.stdout
        listening = re.search(r"is listening on \S+:(\d+)", server.stdout.readline())
        if not listening:
            raise RuntimeError(f"guessd did not start: {log.read_text()}")
        cls.port = int(listening[1])

    def lines_of(self, result: Result) -> list[str]:
        self.assertEqual((result.returncode, result.stderr), (0, ""), result.stdout)
        return result.stdout.splitlines()

    def assert_fails(self, result: Result, cause: str) -> None:
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertIn(cause, result.stderr)


class BotTest(ClientTest):
    def bot(self, *arguments: object, port: int | None = None) -> Result:
        bot = [sys.executable, EXAMPLES / "bot.py"]
        return run(*bot, "--host", HOST, "--port", port or self.port, *arguments)

    def two_bots(self, first: Sequence[object], second: Sequence[object]) -> list[list[dict[str, str]]]:
        """The closing reply of each round, for each of two bots that run at once."""
        with ThreadPoolExecutor() as pool:
            outputs = [self.lines_of(done) for done in pool.map(lambda w: self.bot(*w), [first, second])]
        return [[fields(line) for line in lines if not line.startswith("login:")] for lines in outputs]

    def assert_opposite_results(self, one: dict[str, str], other: dict[str, str]) -> None:
        score = int(one["score"])
        self.assertEqual((one["moves"], other["moves"], int(other["score"])), ("100", "100", -score))
        expected = ("win", "loss") if score > 0 else ("loss", "win") if score < 0 else ("draw", "draw")
        self.assertEqual((one["result"], other["result"]), expected)

    def test_plays_the_three_solo_games_by_default(self) -> None:
        guess, feedback, forecast = self.lines_of(self.bot())
        self.assertRegex(guess, r"^guess: CORRECT guess=\d+ attempts=[1-7] ")
        self.assertRegex(feedback, r"^feedback: SOLVED guess=\d+ attempts=[1-7]\b")
        self.assertRegex(forecast, r"^forecast: OVER score=\d+ moves=100 ")
        self.assertGreaterEqual(int(fields(forecast)["score"]), 50)  # Even if all 25 coins go against it.

    def test_wins_1000_adaptive_rounds_at_par(self) -> None:
        *rounds, summary = self.lines_of(self.bot("--rounds", 1000, "adaptive"))
        self.assertEqual([fields(line)["attempts"] for line in rounds], ["10"] * 1000)
        self.assertEqual(summary, "adaptive: 1000 of 1000 rounds at par")

    def test_a_round_over_par_is_a_failure(self) -> None:
        start, end = b"OK min=1 max=1000 par=10\r\n", b"CORRECT guess=500 attempts=%d par=10\r\n"
        with scripted_server(b"HELLO\r\n", start, end % 10, start, end % 11) as port:
            result = self.bot("--rounds", 2, "adaptive", port=port)
        self.assertIn("1 of 2 rounds at par", result.stdout)
        self.assert_fails(result, "not at par")

    def test_a_login_saves_results_and_needs_its_password(self) -> None:
        _, *rounds = self.lines_of(self.bot("--login", "ada", "two words", "--rounds", 3, "guess"))
        self.assertEqual([fields(line)["saved"] for line in rounds], ["yes"] * 3)
        self.assert_fails(self.bot("--login", "ada", "other words"), "bad_login")

    def test_two_bots_share_a_number_table(self) -> None:
        table = ["--table", "numbers", "--rounds", 5]
        found, held = self.two_bots([*table, "guess"], [*table, "feedback"])
        self.assertEqual(len(found), 5)
        for guesser, holder in zip(found, held, strict=True):
            self.assertEqual((guesser["guess"], guesser["attempts"]), (holder["guess"], holder["attempts"]))

    def test_two_bots_duel_at_a_table(self) -> None:
        duels = ["--table", "ring", "--rounds", 5, "duel"]
        first, second = self.two_bots(duels, duels)
        self.assertEqual(len(first), 5)
        for one, other in zip(first, second, strict=True):
            self.assert_opposite_results(one, other)

    def test_two_bots_play_a_rated_duel(self) -> None:
        [bob], [eve] = self.two_bots(*(["--login", name, "secret", "duel"] for name in ("bob", "eve")))
        self.assert_opposite_results(bob, eve)
        self.assertEqual((bob["opponent"], eve["opponent"]), ("eve", "bob"))
        self.assertEqual((bob["saved"], eve["saved"]), ("yes", "yes"))

    def test_a_duel_without_a_partner_is_a_failure(self) -> None:
        with scripted_server(b"HELLO\r\n", b"OK game=duel\r\n", b"OVER reason=no_partner\r\n") as port:
            self.assert_fails(self.bot("duel", port=port), "no_partner")

    def test_skips_notes(self) -> None:
        start, end = b"OK min=1 max=1\r\n", b"# One.\r\n# Two.\r\nCORRECT guess=1\r\n"
        with scripted_server(b"HELLO\r\n", start, end, b"BYE\r\n") as port:
            self.assertEqual(self.lines_of(self.bot("guess", port=port)), ["guess: CORRECT guess=1"])

    def test_its_login_passes_a_login_task(self) -> None:
        login, _ = self.lines_of(self.bot("--login", "cy", "secret", "guess"))
        self.assertEqual(fields(login)["passed"], "hello")

    def test_mistakes_get_one_line(self) -> None:
        self.assert_fails(self.bot("--rounds", 0), "--rounds")
        self.assert_fails(self.bot(port=70000), "--port")
        self.assert_fails(self.bot("--table", "ring", "forecast"), "--table")
        self.assert_fails(self.bot("--table", "no/slash", "duel"), "bad_argument")
        with closed_port() as port:
            self.assert_fails(self.bot(port=port), f"port {port}")
        with scripted_server(b"HELLO\r\n", b"OK min=") as port:
            self.assert_fails(self.bot(port=port), "closed the connection")


class StarterChecks(ClientTest):
    """What every starter must do. `command` runs it."""

    command: Sequence[object]

    def test_counts_up_to_the_secret_under_the_drill(self) -> None:
        greeting, drill, start, *answers = self.lines_of(run(*self.command, HOST, self.port))
        self.assertRegex(greeting, "^HELLO server=guessd ")
        self.assertRegex(drill, "^OK drill=on")
        self.assertRegex(start, "^OK game=guess min=1 max=100 ")
        for guess, answer in enumerate(answers, start=1):
            status = "CORRECT" if guess == len(answers) else "HIGHER"
            self.assertRegex(answer, rf"^{status} guess={guess} attempts={guess}\b")
        self.assertRegex(answers[-1], "^CORRECT ")

    def test_a_login_saves_the_result_and_needs_its_password(self) -> None:
        lines = self.lines_of(run(*self.command, HOST, self.port, "ada", "secret"))
        self.assertRegex(lines[1], "^OK name=ada new=yes")
        self.assertEqual(fields(lines[-1])["saved"], "yes")
        self.assert_fails(run(*self.command, HOST, self.port, "ada", "mistyped"), "bad_login")

    def test_a_task_stops_at_the_first_round_that_does_not_count(self) -> None:
        self.assert_fails(run(*self.command, HOST, self.port, "search", "bob", "secret"), "why=over_par")
        self.assert_fails(run(*self.command, HOST, self.port, "answering"), "why=guest")
        self.assert_fails(run(*self.command, HOST, self.port, "serch"), "ERR code=")

    def test_finishes_a_login_task(self) -> None:
        lines = self.lines_of(run(*self.command, HOST, self.port, "hello", "cy", "secret"))
        self.assertRegex(lines[-1], "^OK game=none task=hello run=1/1 passed=hello")
        self.assert_fails(run(*self.command, HOST, self.port, "hello"), "why=guest")

    def test_plays_the_moves_asked_for_skips_notes_and_returns_the_receipt(self) -> None:
        lines = self.lines_of(run(*self.command, HOST, self.port, "brief", "di", "secret"))
        self.assertEqual(sum(line.startswith("WON ") for line in lines), 7)
        self.assertTrue(any(line.startswith("# ") for line in lines))
        self.assertRegex(lines[-1], r"^PONG token=\w+ passed=brief")

    def test_mistakes_get_one_line(self) -> None:
        self.assert_fails(run(*self.command, HOST), "usage")
        self.assert_fails(run(*self.command, HOST, "78x"), "PORT")
        with closed_port() as port:
            self.assert_fails(run(*self.command, HOST, port), f"port {port}")
        with scripted_server(b"HELLO\r\n", b"") as port:
            self.assert_fails(run(*self.command, HOST, port), "closed the connection")
        with scripted_server(b"HELLO\r\n", b"OK name=adda new=yes roster=no\r\n") as port:
            self.assert_fails(run(*self.command, HOST, port, "search", "adda", "secret"), "class list")
        with scripted_server(b"BYE reason=full\r\n") as port:
            self.assert_fails(run(*self.command, HOST, port), "reason=full")


class PythonStarterTest(StarterChecks):
    command = (sys.executable, EXAMPLES / "starter.py")


class JavaStarterTest(StarterChecks):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.command = compile_java(EXAMPLES / "Starter.java", cls.folder)

    def test_runs_straight_from_its_source(self) -> None:
        lines = self.lines_of(run("java", EXAMPLES / "Starter.java", HOST, self.port))
        self.assertRegex(lines[-1], "^CORRECT ")


class CStarterTest(StarterChecks):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        strict = ["-pedantic", "-O2", "-Wall", "-Wextra", "-Werror"]
        cls.command = (compile_c(EXAMPLES / "starter.c", cls.folder, *strict),)


del StarterChecks  # It has no command, so it must not be collected.
