#!/usr/bin/env python3
"""Plays duels until you stop it: league_bot.py NAME PASSWORD league=WORD|opponent=BOT [HOST [PORT]]"""

import random
import socket
import sys
from collections import Counter


def choose(mine: list[int], theirs: list[int], is_hider: bool, seen: Counter[tuple[int, ...]]) -> int:
    """The strategy: expect what has most often followed the last two moves. `seen` lasts for one game."""
    if len(theirs) > 2:
        seen[(*mine[-3:-1], *theirs[-3:])] += 1
    zeros, ones = (seen[(*mine[-2:], *theirs[-2:], bit)] for bit in (0, 1))
    forecast = random.getrandbits(1) if zeros == ones else int(ones > zeros)
    return 1 - forecast if is_hider else forecast


def main(name: str, password: str, option: str, host: str = "localhost", port: str = "7878") -> None:
    with socket.create_connection((host, int(port))).makefile("rw") as server:

        def ask(line: str) -> dict[str, str]:
            print(line, file=server, flush=True)
            reply = server.readline()
            if not reply or reply.startswith(("ERR", "BYE")):
                sys.exit(reply.strip() or "The server closed the connection.")
            return dict(word.split("=", 1) for word in reply.partition("#")[0].split()[1:])

        server.readline()  # the greeting
        ask(f"LOGIN {name} {password}")
        while True:
            reply = ask(f"NEW duel {option}" + (" moves=1000" if option.startswith("opponent=") else ""))
            is_hider, seen = reply.get("role") == "hider", Counter[tuple[int, ...]]()
            mine, theirs = list[int](), list[int]()
            while "result" not in reply and "reason" not in reply:
                mine.append(choose(mine, theirs, is_hider, seen))
                reply = ask(f"MOVE {mine[-1]}")
                theirs.append(int(reply.get("theirs", 0)))
            keys = ("opponent", "score", "league_score", "rank")
            print(*(f"{key}={reply[key]}" for key in keys if key in reply), flush=True)


if __name__ == "__main__":
    if not 4 <= len(sys.argv) <= 6:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (OSError, KeyboardInterrupt) as error:
        sys.exit(str(error))
