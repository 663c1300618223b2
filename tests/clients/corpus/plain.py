"""A client as a student writes it from nothing: it checks no reply, and counts the rounds itself."""

import socket
import sys

HOST, PORT, TASK = sys.argv[1], int(sys.argv[2]), sys.argv[3]
ROUNDS = {"search": 20, "answering": 10, "framing": 10, "pipelining": 1, "lie": 10}[TASK]
PATIENCE = 250  # Lines in one round, after which the student presses Ctrl-C.


class Server:
    asked = 0

    def __init__(self):
        self.connection = socket.create_connection((HOST, PORT))
        self.lines = self.connection.makefile()
        self.read_reply()

    def send(self, command):
        self.connection.sendall((command + "\n").encode())

    def read_line(self):
        self.line = self.lines.readline()
        print(self.line)

    def read_reply(self):
        self.read_line()
        while self.line.startswith("#"):
            self.read_line()
        return self.line.split(" ")[0]

    def ask(self, command):
        self.asked = 0 if command.startswith("NEW") else self.asked + 1
        if self.asked > PATIENCE:
            raise KeyboardInterrupt
        self.send(command)
        return self.read_reply()

    def number(self, key):
        return int(self.line.split(f" {key}=")[1].split()[0])


# ---------------------------------------- YOUR STRATEGY ----------------------------------------
find_secret = answer_guesses = play_moves = find_secret_despite_lies = None
# ------------------------------------- END OF YOUR STRATEGY ------------------------------------


def main():
    server = Server()
    for _ in range(ROUNDS):
        server.ask("NEW task=" + TASK)
        if TASK == "answering":
            answer_guesses(server, server.number("secret"))
        elif TASK == "pipelining":
            play_moves(server)
        elif TASK == "lie":
            find_secret_despite_lies(server, server.number("min"), server.number("max"))
        else:
            find_secret(server, server.number("min"), server.number("max"))
        if " receipt=" in server.line:
            server.ask("PING " + server.line.split(" receipt=")[1].split()[0])


main()
