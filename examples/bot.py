#!/usr/bin/env python3
"""A bot for guessd. With no game named, it plays guess, feedback and forecast."""

import argparse
import random
import socket
import sys
from collections.abc import Callable
from dataclasses import dataclass

CONNECT_SECONDS = 10  # Replies have no such limit: at a table they wait for the partner.
FORECAST_MOVES = 100  # The leaderboard counts the first 100.


class GameError(Exception):
    """The server refused a command, or the round ended early."""


@dataclass
class Reply:
    status: str
    fields: dict[str, str]
    line: str

    def number(self, key: str) -> int:
        return int(self.fields[key])


class Server:
    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(None)
        self.connection = connection
        # TCP delivers bytes, not lines: the file object puts them back together.
        self.lines = connection.makefile(encoding="ascii", errors="replace")
        self.read("HELLO")

    def read(self, *expected: str) -> Reply:
        line = self.lines.readline()
        while line.startswith("#"):  # A note is no reply.
            line = self.lines.readline()
        if not line.endswith("\n"):
            raise GameError("the server closed the connection")
        status, _, rest = line.partition("#")[0].strip().partition(" ")
        if status not in expected:
            raise GameError(f"the server said {line.strip()!r}")
        pairs = (word.partition("=") for word in rest.split())
        return Reply(status, {key: value for key, _, value in pairs}, line.strip())

    def ask(self, command: str, *expected: str) -> Reply:
        """Send one line and return its reply, whose status must be one of `expected`."""
        self.connection.sendall(f"{command}\n".encode())
        return self.read(*expected)


def play_guess(server: Server, options: str) -> Reply:
    """Halve the interval until the secret is found."""
    start = server.ask(f"NEW guess {options}", "OK")
    low, high = start.number("min"), start.number("max")
    while True:
        guess = (low + high) // 2
        reply = server.ask(f"GUESS {guess}", "HIGHER", "LOWER", "CORRECT")
        if reply.status == "CORRECT":
            return reply
        low, high = (guess + 1, high) if reply.status == "HIGHER" else (low, guess - 1)


def play_adaptive(server: Server, options: str) -> Reply:
    """Search with no luck to help: only a flawless search stays at par."""
    return play_guess(server, f"1 1000 adaptive {options}")


def play_feedback(server: Server, options: str) -> Reply:
    """Think of a number and answer honestly."""
    reply = server.ask(f"NEW feedback {options}", "ASK")
    secret = random.randint(reply.number("min"), reply.number("max"))
    while reply.status == "ASK":
        guess = reply.number("guess")
        answer = "higher" if secret > guess else "lower" if secret < guess else "correct"
        reply = server.ask(f"FEEDBACK {answer}", "ASK", "SOLVED")
    return reply


def play_forecast(server: Server, options: str) -> Reply:
    """The `lab` opponent mostly expects a change, so never change."""
    server.ask(f"NEW forecast lab {options}", "OK")
    for _ in range(FORECAST_MOVES):
        server.ask("MOVE 0", "WON", "LOST")
    return server.ask("MOVE -1", "OVER")


def play_duel(server: Server, options: str) -> Reply:
    """Toss a coin. Nobody can exploit that, and it exploits nobody."""
    server.ask(f"NEW duel {options}", "OK")
    while True:
        reply = server.ask(f"MOVE {random.getrandbits(1)}", "WON", "LOST", "OVER")
        if "result" in reply.fields:
            return reply
        if reply.status == "OVER":
            raise GameError(f"the duel did not take place: {reply.line!r}")


GAMES: dict[str, Callable[[Server, str], Reply]] = {
    "guess": play_guess,
    "adaptive": play_adaptive,
    "feedback": play_feedback,
    "forecast": play_forecast,
    "duel": play_duel,
}


def play(server: Server, game: str, rounds: int, table: str | None) -> None:
    at_par = 0
    for _ in range(rounds):
        reply = GAMES[game](server, f"table={table}" if table else "")
        print(f"{game}: {reply.line}")
        if game == "adaptive" and reply.number("attempts") == reply.number("par"):
            at_par += 1
    if game == "adaptive":
        print(f"adaptive: {at_par} of {rounds} rounds at par")
        if at_par < rounds:
            raise GameError(f"{rounds - at_par} of {rounds} rounds were not at par")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--host", default="localhost", help="default: localhost")
    parser.add_argument("--port", type=int, default=7878, help="default: 7878")
    parser.add_argument("--login", nargs=2, metavar=("NAME", "PASSWORD"), help="default: play as a guest")
    parser.add_argument("--rounds", type=int, default=1, metavar="N", help="rounds of each game; default: 1")
    parser.add_argument("--table", metavar="WORD", help="play whoever names the same table")
    parser.add_argument("game", nargs="?", choices=list(GAMES))
    arguments = parser.parse_args()
    if not 1 <= arguments.port <= 65535:
        sys.exit("bot: --port must be from 1 to 65535")
    if arguments.rounds < 1:
        sys.exit("bot: --rounds must be at least 1")
    if arguments.table and arguments.game not in ("guess", "feedback", "duel"):
        sys.exit("bot: --table needs a game for two: guess, feedback or duel")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        with socket.create_connection((arguments.host, arguments.port), CONNECT_SECONDS) as connection:
            server = Server(connection)
            if arguments.login:
                print(f"login: {server.ask('LOGIN ' + ' '.join(arguments.login), 'OK').line}")
            for game in [arguments.game] if arguments.game else ["guess", "feedback", "forecast"]:
                play(server, game, arguments.rounds, arguments.table)
            server.ask("QUIT", "BYE")
    except (OSError, UnicodeError) as error:
        sys.exit(f"bot: cannot talk to {arguments.host} port {arguments.port}: {error}")
    except GameError as error:
        sys.exit(f"bot: {error}")
    except KeyboardInterrupt:
        sys.exit("bot: interrupted")


if __name__ == "__main__":
    main()
