"""A real guessd on loopback, and players who reach it over TCP."""

import os
import re
import socket
import subprocess
from collections.abc import Iterable
from pathlib import Path

# Only ends a test that would hang; nothing waits this long when all is well.
PATIENCE_SECONDS = 30
# The tests' browser takes this name for 127.0.0.1.
HOST_NAME = "guessd.test"
REPOSITORY = Path(__file__).parents[2]
RELEASED_LAB = REPOSITORY / "tests/integration/released_lab.toml"


def executable() -> str:
    if "GUESSD" not in os.environ:
        raise RuntimeError("set GUESSD to the guessd executable, such as target/debug/guessd")
    return os.environ["GUESSD"]


class Player:
    def __init__(self, port: int) -> None:
        self.connection = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS)
        self.replies = self.connection.makefile(encoding="ascii")
        self.name = self.read()["name"]

    def read(self) -> dict[str, str]:
        """The next reply's keys, with its first word under `status`."""
        line = self.replies.readline()
        if not line or line.startswith(("ERR", "BYE")):
            raise RuntimeError(f"the server refused: {line!r}")
        status, *pairs = line.partition("#")[0].split()
        return {"status": status} | dict(pair.split("=", 1) for pair in pairs)

    def send(self, line: str) -> None:
        self.connection.sendall(f"{line}\n".encode())

    def ask(self, line: str) -> dict[str, str]:
        self.send(line)
        return self.read()

    def search(self, high: int = 100, options: str = "") -> dict[str, str]:
        """Wins one round by halving."""
        self.ask(f"NEW guess {high} {options}")
        low = 1
        while True:
            guess = (low + high) // 2
            reply = self.ask(f"GUESS {guess}")
            if reply["status"] == "CORRECT":
                return reply
            low, high = (guess + 1, high) if reply["status"] == "HIGHER" else (low, guess - 1)

    def pass_search(self) -> None:
        """Passes the first task of `RELEASED_LAB`."""
        replies = [self.search(1_000_000, "adaptive") for _ in range(20)]
        assert replies[-1]["passed"] == "search"

    def forecast(self, opponent: str, moves: Iterable[int]) -> list[dict[str, str]]:
        """Plays one whole game and returns the replies to its moves."""
        self.ask(f"NEW forecast {opponent}")
        replies = [self.ask(f"MOVE {move}") for move in moves]
        self.ask("MOVE -1")
        return replies

    def beat(self, other: "Player") -> None:
        """Wins a public duel as the hider."""
        for player in (self, other):
            player.ask("NEW duel")
        for _ in range(100):
            self.send("MOVE 0")
            other.ask("MOVE 1")
            self.read()

    def close(self) -> None:
        self.replies.close()
        self.connection.close()


class Server:
    def __init__(self, folder: Path) -> None:
        self.data = folder / "guessd.db"
        self.port = 0
        # A socket that never listens keeps the web port ours while the server is down.
        self.reservation = socket.socket()
        self.reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.reservation.bind(("127.0.0.1", 0))
        self.web_port: int = self.reservation.getsockname()[1]
        self.was_stopped = False
        self.players: list[Player] = []
        self.process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.web_port}/"

    def run(self, *words: str | Path) -> str:
        """Runs a subcommand on this server's data and returns what it printed."""
        command = [executable(), *words, "--data", self.data]
        return subprocess.check_output(command, text=True, timeout=PATIENCE_SECONDS)

    def start(self, *flags: str | Path) -> None:
        """Takes any free port for the game, and the same web port every time."""
        addresses = ["--listen", "127.0.0.1:0", "--web", f"127.0.0.1:{self.web_port}"]
        command = [executable(), *addresses, "--data", self.data, *flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0)
        # The banner comes in one write.
        banner = self.process.stdout.read(4096).decode() if self.process.stdout else ""
        port = re.search(r"nc \S+ (\d+)", banner)
        if not port or f"127.0.0.1:{self.web_port}" not in banner:
            raise RuntimeError(f"guessd did not print its addresses: {banner!r}")
        self.port = int(port[1])

    def join(self, name: str | None = None, password: str = "open sesame") -> Player:
        player = Player(self.port)
        self.players.append(player)
        if name:
            player.name = player.ask(f"LOGIN {name} {password}")["name"]
        return player

    def stop(self) -> None:
        if self.process:
            self.was_stopped = True
            self.process.kill()
            self.process.communicate()
            self.process = None
        while self.players:
            self.players.pop().close()
