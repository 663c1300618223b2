"""What a teacher and the students' programs do to a real guessd: files, subcommands and connections."""

import csv
import json
import os
import re
import socket
import subprocess
import time
from datetime import datetime
from pathlib import Path

from rules import ZONE, Lab, Table, Term

# Only ends a test that would hang.
PATIENCE_SECONDS = 120
ROUNDS = 2


def toml_keys(table: Table) -> list[str]:
    def written(key: str) -> str:
        value = table[key]
        if isinstance(value, datetime):
            return value.astimezone(ZONE).isoformat()
        return f"{{ percent = {value[0]}, days = {value[1]} }}" if key == "late" else json.dumps(value)

    return [f"{key} = {written(key)}" for key in table]


def lab_file(lab: Lab) -> str:
    lines = [f'name = "Week {lab.week}"', f'zone = "{ZONE.key}"', *toml_keys(lab.times)]
    if lab.pairs is not None:
        lines.append(f'partners = "pairs{lab.week}.csv"' if lab.pairs else 'partners = "none"')
    for kind, tables in (("section", lab.sections), ("student", lab.students)):
        for name, table in tables.items():
            lines += [f'[{kind}."{name}"]', *toml_keys(table)]
    for task in lab.tasks:
        keys = {"name": task.name, "was": task.was, "points": float(task.points), "rounds": ROUNDS}
        lines += ["[[task]]", *toml_keys(keys | {"game": f"guess 1 {task.top}", "within_par": True})]
    return "\n".join(lines) + "\n"


class Teacher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "log"
        self.guessd = Path(os.environ["GUESSD"]).resolve()
        self.passwords: dict[str, str] = {}
        self.imports = 0
        (folder / "labs").mkdir()
        self.start()

    def start(self) -> None:
        flags = ["--lab", "labs", "--listen", "127.0.0.1:0", "--web", "off"]
        with self.log.open("a") as log:
            self.server = subprocess.Popen(
                [self.guessd, *flags], cwd=self.folder, stdout=subprocess.PIPE, stderr=log
            )
        assert self.server.stdout
        address = re.search(rb"127\.0\.0\.1:(\d+)", self.server.stdout.readline())
        assert address, self.log.read_text()
        self.port = int(address[1])

    def kill(self) -> None:
        self.server.kill()
        self.server.communicate()

    def rows(self, command: str) -> list[dict[str, str]]:
        words = [str(self.guessd), *command.split()]
        done = subprocess.run(
            words, cwd=self.folder, capture_output=True, timeout=PATIENCE_SECONDS, check=False
        )
        assert done.returncode == 0, done.stderr
        return list(csv.DictReader(done.stdout.decode("utf-8-sig").splitlines()))

    def import_roster(self, term: Term) -> None:
        enrolled = [student for student in term.students.values() if student.is_enrolled]
        lines = [f"{each.login},Student {each.login},{each.section},{each.group}\n" for each in enrolled]
        (self.folder / "class.csv").write_text("login,full name,section,group\n" + "".join(lines))
        self.passwords |= {
            row["name"]: row["password"] for row in self.rows("roster import class.csv --sync")
        }
        # The server takes in an import before it commits anything, such as a new account.
        self.imports += 1
        self.play(f"visitor{self.imports}", top=1, rounds=0)

    def publish(self, lab: Lab) -> None:
        """Saves whichever of the lab's files have changed, and waits for them to take effect."""
        news = f"lab week{lab.week} is in effect"
        before = self.log.read_text().count(news)
        sheet = [f"{login},{number}\n" for number, pair in enumerate(lab.pairs or [], 1) for login in pair]
        files = {
            f"pairs{lab.week}.csv": "login,pair\n" + "".join(sheet),
            f"week{lab.week}.toml": lab_file(lab),
        }
        for name, text in files.items():
            path = self.folder / "labs" / name
            if not path.exists() or path.read_text() != text:
                (self.folder / "draft").write_text(text)
                (self.folder / "draft").replace(path)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.log.read_text().count(news) == before:
            assert time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.02)

    def play(self, login: str, top: int, rounds: int = ROUNDS) -> dict[str, str]:
        """Plays a run by halving, and returns the keys of its last reply."""
        with (
            socket.create_connection(("127.0.0.1", self.port), PATIENCE_SECONDS) as link,
            link.makefile() as replies,
        ):

            def ask(line: str) -> list[str]:
                link.sendall(f"{line}\n".encode())
                words = replies.readline().partition("#")[0].split()
                assert words[0] != "ERR", words
                return words

            replies.readline()
            reply = ask(f"LOGIN {login} {self.passwords.get(login, 'visiting')}")
            for _ in range(rounds):
                low, high, reply = 1, top, ask(f"NEW guess 1 {top}")
                while reply[0] != "CORRECT":
                    guess = (low + high) // 2
                    reply = ask(f"GUESS {guess}")
                    low, high = (guess + 1, high) if reply[0] == "HIGHER" else (low, guess - 1)
            return dict(pair.split("=", 1) for pair in reply[1:])
