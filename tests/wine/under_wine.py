"""Tries the Windows executables in the folder that is given first. `.ci/wine` builds them and runs this."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

PROGRAMS = Path(sys.argv[1]).resolve()
GUESSD = str(PROGRAMS / "guessd.exe")
PATIENCE = 90
LAB = 'name = "Wine"\nzone = "America/New_York"\n[[task]]\nname = "search"\ngame = "guess 1 5"\nrounds = 2\n'
SERVE = "guessd.exe --listen 127.0.0.1:0 --web off"


def eventually(holds: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def sleepers(mark: str) -> int:
    """Counts the running copies of parent.exe that were given this mark."""
    count = 0
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            words = file.read_bytes().split(b"\0")
            count += words[0].endswith(b"parent.exe") and mark.encode() in words
    return count


class UnderWine(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        Path("lab.toml").write_text(LAB)
        self.mark = uuid.uuid4().hex

    def start(self, *words: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(["wine", *words], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str], code: int = 0) -> str:
        output, _ = process.communicate(timeout=PATIENCE)
        self.assertEqual(process.returncode, code, output)
        return output

    def guessd(self, arguments: str, code: int = 0) -> str:
        return self.finish(self.start(GUESSD, *arguments.split()), code)

    def until_ctrl_break(self, command: str) -> subprocess.Popen[str]:
        """Starts a command, to which `finish` will give Ctrl-Break."""
        return self.start(str(PROGRAMS / "ctrl_break.exe"), command)

    @contextlib.contextmanager
    def server(self) -> Iterator[int]:
        server = self.until_ctrl_break(SERVE)
        try:
            assert server.stdout
            yield int(server.stdout.readline().rsplit(":", 1)[1])
        finally:
            self.finish(server)

    def test_a_result_outlasts_ctrl_break_and_a_restart(self) -> None:
        with self.server() as port:
            connection = self.enterContext(socket.create_connection(("127.0.0.1", port), PATIENCE))
            player = self.enterContext(connection.makefile("rw"))
            player.readline()
            print("LOGIN ada secret\nNEW guess", file=player, flush=True)
            player.readline()
            low, high = map(int, re.findall(r" m(?:in|ax)=(\d+)", reply := player.readline()))
            while reply.startswith(("OK", "HIGHER", "LOWER")):
                print(guess := (low + high) // 2, file=player, flush=True)
                reply = player.readline()
                low, high = (guess + 1, high) if reply.startswith("HIGHER") else (low, guess - 1)
            self.assertRegex(reply, "^CORRECT .*saved=yes")
        self.assertRegex(player.readline(), "^BYE reason=shutdown")
        with self.server() as port, socket.create_connection(("127.0.0.1", port), PATIENCE) as guest:
            guest.sendall(b"TOP guess\nQUIT\n")
            self.assertIn("name=ada", guest.makefile().read())

    def test_secret_files_are_private(self) -> None:
        self.addCleanup(os.umask, os.umask(0o022))
        Path("class.csv").write_text("Username\nada\n")
        self.guessd("roster import class.csv --output passwords.csv")
        self.guessd("backup copy.db")
        self.guessd("player list --output players.csv")
        self.assertIn("\nada,", Path("passwords.csv").read_text())
        # Wine keeps an access list as a Unix mode, and gives the group the owner's rights. It also adds
        # the folder's list though told not to. So this shows only that a list is set.
        names = ["passwords.csv", "guessd.db", "copy.db", "players.csv"]
        self.assertEqual([name for name in names if Path(name).stat().st_mode & 0o007], ["players.csv"])

    def test_the_c_starter_passes_a_check(self) -> None:
        report = self.guessd("check lab.toml -- starter.exe {host} {port} {task}")
        self.assertIn("PASS search", report)

    def test_the_c_server_starter_passes_its_first_stage(self) -> None:
        self.guessd("lab example --server --output server.toml")
        self.assertIn(
            "PASS greeting", self.guessd("check server.toml --task greeting -- server_starter.exe {port}")
        )

    def test_each_tasks_children_end_before_the_next_task(self) -> None:
        Path("lab.toml").write_text(LAB + LAB[LAB.index("[[task]]") :].replace("search", "second"))
        check = self.start(
            GUESSD, "check", "lab.toml", "--timeout", "8", "--", "parent.exe", self.mark + "{task}", "stay"
        )
        self.assertTrue(eventually(lambda: sleepers(self.mark + "search") == 2))
        self.assertTrue(eventually(lambda: sleepers(self.mark + "second") == 2))
        self.assertEqual(sleepers(self.mark + "search"), 0)
        self.finish(check, 1)

    def test_a_child_that_is_left_behind_is_ended(self) -> None:
        report = self.guessd(f"check lab.toml --format json -- parent.exe {self.mark} leave", 1)
        self.assertEqual(json.loads(report)["tasks"][0]["why"], "never_connected")
        self.assertTrue(Path(self.mark).exists())
        self.assertTrue(eventually(lambda: sleepers(self.mark) == 0))

    def test_ctrl_break_ends_a_check_and_its_program(self) -> None:
        check = self.until_ctrl_break(f"guessd.exe check lab.toml -- parent.exe {self.mark} stay")
        self.assertTrue(eventually(lambda: sleepers(self.mark) == 2))
        self.finish(check, 2)
        self.assertTrue(eventually(lambda: sleepers(self.mark) == 0))

    def test_killing_a_check_ends_its_program(self) -> None:
        check = self.start(GUESSD, "check", "lab.toml", "--", "parent.exe", self.mark, "stay")
        self.assertTrue(eventually(lambda: sleepers(self.mark) == 2))
        check.kill()
        self.assertTrue(eventually(lambda: sleepers(self.mark) == 0))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
