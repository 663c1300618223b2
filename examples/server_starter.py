#!/usr/bin/env python3
"""A starter server. It passes the stage `greeting`, and the rest is yours.

python3 server_starter.py PORT
"""

import socket
import sys


def send(connection: socket.socket, reply: str) -> None:
    """Send one reply. The client waits for the line end, so it is added here."""
    connection.sendall(f"{reply}\n".encode())


def serve(connection: socket.socket, name: str) -> None:
    """Talk to one client until it leaves, and then close its connection."""
    with connection:
        send(connection, f"HELLO name={name}")
        while True:
            # This takes one recv() for one line, which TCP does not promise: see the stage `framing`.
            data = connection.recv(1024)
            if not data:
                return
            words = data.decode(errors="replace").split()
            if words == ["QUIT"]:
                send(connection, "BYE")
                return
            # YOUR COMMANDS go here.
            send(connection, "ERR code=unknown_command")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python3 server_starter.py PORT")
    with socket.create_server(("127.0.0.1", int(sys.argv[1]))) as listener:
        visitors = 0
        while True:
            connection, _address = listener.accept()
            visitors += 1
            serve(connection, f"player-{visitors}")


if __name__ == "__main__":
    main()
