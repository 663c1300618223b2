# The game that the Python servers share. Their edits use the spare imports.
# ruff: noqa: F401
import contextlib
import random
import socket
import sys
import threading
import time

LONGEST_LINE = 1024
board = {}
board_lock = threading.Lock()


def record(name, points):
    with board_lock:
        score, rounds = board.get(name, (0, 0))
        board[name] = (score + points, rounds + 1)


def top():
    with board_lock:
        rows = sorted(board.items(), key=lambda row: row[1][0], reverse=True)
    lines = [f"ROW rank={n} name={name} score={s} rounds={k}" for n, (name, (s, k)) in enumerate(rows, 1)]
    return "\n".join([*lines, "END"])


@contextlib.contextmanager
def reporting():
    """For edits that raise. The checker waits only briefly for a traceback that follows the close."""
    try:
        yield
    except Exception:
        sys.excepthook(*sys.exc_info())


class Player:
    secret = None

    def __init__(self, name):
        self.name = name
        self.buffer = b""
        self.skipping = False

    def lines(self, data):
        """The whole lines so far, with None for one that is too long."""
        self.buffer += data
        while b"\n" in self.buffer:
            line, self.buffer = self.buffer.split(b"\n", 1)
            yield None if self.skipping or len(line) > LONGEST_LINE else line.decode(errors="replace")
            self.skipping = False
        if len(self.buffer) > LONGEST_LINE:
            self.buffer, self.skipping = b"", True

    def answer(self, line):
        if line is None:
            return "ERR code=line_too_long"
        verb, *words = line.split() or [""]
        if verb == "NEW":
            return self.new(int(words[1]), int(words[2]))
        if verb == "GUESS":
            return self.guess(words[0])
        if verb == "TOP":
            return top()
        if verb == "QUIT":
            return "BYE"
        return "ERR code=unknown_command"

    def new(self, low, high):
        if low > high:
            return "ERR code=bad_range"
        self.low, self.high = low, high
        self.secret = random.randint(low, high)
        self.attempts = 0
        return f"OK min={low} max={high}"

    def guess(self, word):
        if self.secret is None:
            return "ERR code=no_game"
        try:
            guess = int(word)
        except ValueError:
            return "ERR code=not_integer"
        if not self.low <= guess <= self.high:
            return "ERR code=out_of_range"
        self.attempts += 1
        if guess != self.secret:
            hint = "HIGHER" if self.secret > guess else "LOWER"
            return f"{hint} guess={guess} attempts={self.attempts}"
        self.secret = None
        if (self.low, self.high) == (1, 100):
            record(self.name, 8 - self.attempts)
        return f"CORRECT guess={guess} attempts={self.attempts}"


listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
