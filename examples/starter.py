#!/usr/bin/env python3
"""A starter client for guessd. Your part is find_secret().

python3 starter.py HOST PORT [NAME PASSWORD]
"""

import socket
import sys

# Set these to what your task asks for. MODE is "" or "adaptive".
LOW = 1
HIGH = 100
MODE = ""
ROUNDS = 1


class Server:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        # One recv() may bring half a line, or two. readline() waits for exactly one.
        self.lines = connection.makefile(encoding="ascii", errors="replace")

    def read_reply(self) -> str:
        """Read one line, show it, and return its first word."""
        line = self.lines.readline()
        if not line.endswith("\n"):
            sys.exit("The server closed the connection.")
        print(line.strip())
        status = line.strip().partition(" ")[0]
        if status in ("ERR", "BYE"):
            sys.exit(f"Stopped by the server: {line.strip()}")
        return status

    def ask(self, command: str) -> str:
        """Send one command. The server waits for the line end, so it is added here."""
        self.connection.sendall(f"{command}\n".encode())
        return self.read_reply()


# ---------------------------------------- YOUR STRATEGY ----------------------------------------
def find_secret(server: Server, low: int, high: int) -> None:
    """Guess until the answer is CORRECT. HIGHER and LOWER say where the secret is.

    Counting upward works, but takes far more attempts than par. Do better.
    """
    for guess in range(low, high + 1):
        if server.ask(f"GUESS {guess}") == "CORRECT":
            return


# ------------------------------------- END OF YOUR STRATEGY ------------------------------------


def main() -> None:
    if len(sys.argv) not in (3, 5):
        sys.exit("usage: python3 starter.py HOST PORT [NAME PASSWORD]")
    host, port, *login = sys.argv[1:]
    if not port.isdecimal() or not 1 <= int(port) <= 65535:
        sys.exit("PORT must be a number from 1 to 65535.")
    try:
        with socket.create_connection((host, int(port))) as connection:
            server = Server(connection)
            server.read_reply()  # The greeting comes unasked.
            if login:
                server.ask(f"LOGIN {login[0]} {login[1]}")
            server.ask("DRILL on")  # Replies now come in pieces, as they may on a real network.
            for _ in range(ROUNDS):
                server.ask(f"NEW guess {LOW} {HIGH} {MODE}")
                find_secret(server, LOW, HIGH)
    except OSError as error:
        sys.exit(f"Cannot talk to {host} port {port}: {error}")


if __name__ == "__main__":
    main()
