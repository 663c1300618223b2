#!/usr/bin/env python3
"""A starter client for guessd. Your part is marked YOUR STRATEGY.

python3 starter.py HOST PORT [TASK] [NAME PASSWORD]

For TLS, set the variable GUESSD_CERT to the certificate file to trust, or to "system" for the usual ones.
"""

import os
import socket
import ssl
import sys

MOST_ATTEMPTS = 100  # A search that has gone on for this long is stuck.


class Server:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        # One recv() may bring half a line, or two. readline() waits for exactly one.
        self.lines = connection.makefile(encoding="ascii", errors="replace")
        self.fields: dict[str, str] = {}  # The key=value words of the latest reply.

    def send(self, command: str) -> None:
        """Send one command. The server waits for the line end, so it is added here."""
        self.connection.sendall(f"{command}\n".encode())

    def read_reply(self) -> str:
        """Read one reply, show it, and return its first word."""
        line = self.lines.readline()
        while line.startswith("#"):  # A note is for you, and is no reply.
            print(line.strip())
            line = self.lines.readline()
        if not line.endswith("\n"):
            sys.exit("The server closed the connection.")
        print(line.strip())
        status, *words = line.partition("#")[0].split() or [""]
        self.fields = dict(word.split("=", 1) for word in words if "=" in word)
        # why= says that the round did not count. Without a task, other_game is to be expected.
        if status in ("ERR", "BYE") or self.fields.get("why") not in (None, "other_game"):
            sys.exit(f"Stopped by the server: {line.strip()}")
        return status

    def ask(self, command: str) -> str:
        """Send one command, and return the first word of its reply."""
        self.send(command)
        status = self.read_reply()
        if status in ("HIGHER", "LOWER") and self.number("attempts") >= MOST_ATTEMPTS:
            self.ask("GIVEUP")  # The reply says what went wrong.
        return status

    def number(self, key: str) -> int:
        """A number from the latest reply: number("max") is 100 after "OK min=1 max=100"."""
        if key not in self.fields:
            sys.exit(f"The latest reply has no {key}=.")
        return int(self.fields[key])


# ---------------------------------------- YOUR STRATEGY ----------------------------------------
def find_secret(server: Server, low: int, high: int) -> None:
    """Guess until the answer is CORRECT. HIGHER and LOWER say where the secret is.

    Counting upward works, but takes far more attempts than par. Do better.
    """
    for guess in range(low, high + 1):
        if server.ask(f"GUESS {guess}") == "CORRECT":
            return


def answer_guesses(server: Server, secret: int) -> None:
    """The server's guess is server.number("guess"). Say where the secret is, until the reply is SOLVED.

    The answers are higher, lower and correct. This one is seldom true.
    """
    server.ask("FEEDBACK correct")


def play_moves(server: Server) -> None:
    """Win every move in time. ask() waits for each reply, which is slow; send() does not."""
    for _ in range(server.number("moves")):
        server.ask("MOVE 0")


def find_secret_despite_lies(server: Server, low: int, high: int) -> None:
    """Now server.number("lies") of the answers may be false."""
    find_secret(server, low, high)


# ------------------------------------- END OF YOUR STRATEGY ------------------------------------


def play_round(server: Server, command: str) -> None:
    if server.ask(command) == "ASK":
        answer_guesses(server, server.number("secret"))
    elif server.fields.get("game") == "none":
        return  # The task was only to log in.
    elif "opponent" in server.fields:
        play_moves(server)
    elif "lies" in server.fields:
        find_secret_despite_lies(server, server.number("min"), server.number("max"))
    else:
        find_secret(server, server.number("min"), server.number("max"))


def play_task(server: Server, task: str) -> None:
    """Play rounds until the run is complete. The last reply of each says how far it is: run=3/20."""
    while True:
        play_round(server, f"NEW task={task}")
        if "run" not in server.fields:
            server.ask("GIVEUP")
            sys.exit("The strategy stopped before the round was over.")
        played, needed = server.fields["run"].split("/")
        if "receipt" in server.fields:  # The pass comes once this word has gone back.
            server.ask(f"PING {server.fields['receipt']}")
        if played == needed:
            return


def connect(host: str, port: int) -> socket.socket:
    connection = socket.create_connection((host, port))
    certificate = os.environ.get("GUESSD_CERT")
    if not certificate:
        return connection
    context = ssl.create_default_context(cafile=None if certificate == "system" else certificate)
    return context.wrap_socket(connection, server_hostname=host)


def main() -> None:
    if not 3 <= len(sys.argv) <= 6:
        sys.exit("usage: python3 starter.py HOST PORT [TASK] [NAME PASSWORD]")
    host, port, *login = sys.argv[1:]
    task = login.pop(0) if len(login) % 2 else None
    if not port.isdecimal() or not 1 <= int(port) <= 65535:
        sys.exit("PORT must be a number from 1 to 65535.")
    try:
        with connect(host, int(port)) as connection:
            server = Server(connection)
            server.read_reply()  # The greeting comes unasked.
            if login:
                server.ask(f"LOGIN {login[0]} {login[1]}")
            if task and server.fields.get("roster") == "no":
                sys.exit("Your login is not on the class list. Check its spelling.")
            if task:
                play_task(server, task)
            else:
                server.ask("DRILL on")  # Replies now come in pieces, as they may on a real network.
                play_round(server, "NEW guess")
    except OSError as error:
        sys.exit(f"Cannot talk to {host} port {port}: {error}")


if __name__ == "__main__":
    main()
