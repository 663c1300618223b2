"""Runs a term against a real server, and compares every verdict and grade with `rules.py`.

The clock cannot be set, so each week's file places its times around the present. TERM_STUDENTS,
TERM_WEEKS and TERM_SEED change the term.
"""

import os
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from pathlib import Path

import pytest
from rules import Lab, Student, Task, Term
from teacher import Teacher

STUDENTS = int(os.environ.get("TERM_STUDENTS", "24"))
WEEKS = int(os.environ.get("TERM_WEEKS", "4"))
SECTIONS = ["Mon 9", "Mon 14", "Tue 9", "Wed 9", "Thu 9", "Fri 9"]


def now(hours: float = 0) -> datetime:
    return datetime.now(UTC) + timedelta(hours=hours)


class Course:
    def __init__(self, teacher: Teacher) -> None:
        self.teacher = teacher
        self.chance = random.Random(int(os.environ.get("TERM_SEED", "7878")))
        self.term = Term({})
        self.verdicts: set[str] = set()
        self.enrol(STUDENTS)

    def enrol(self, count: int) -> None:
        for number in range(len(self.term.students), len(self.term.students) + count):
            self.term.students[f"s{number:03}"] = Student(f"s{number:03}", SECTIONS[number % len(SECTIONS)])

    def some(self, share: float) -> list[Student]:
        enrolled = [student for student in self.term.students.values() if student.is_enrolled]
        return self.chance.sample(enrolled, max(1, round(len(enrolled) * share)))

    def new_pairs(self) -> list[list[str]]:
        logins = [student.login for student in self.some(0.8)]
        return [logins[index : index + 2] for index in range(0, len(logins), 2)]

    def add_and_drop(self) -> None:
        away = [student for student in self.term.students.values() if not student.is_enrolled]
        for student in self.some(0.04) + away[:1]:
            student.is_enrolled = not student.is_enrolled
        self.enrol(max(1, STUDENTS // 60))
        self.some(0)[0].section = self.chance.choice(SECTIONS)
        groups = {login: f"g{number}" for number, pair in enumerate(self.new_pairs()) for login in pair}
        for student in self.term.students.values():
            student.group = groups.get(student.login, "")
        self.teacher.import_roster(self.term)

    def set_lab(self, week: int) -> Lab:
        """Its sections are early, open, late and too late. It shares a game with last week's."""
        tasks = [Task("search", 1000 + week, Fraction(2)), Task("small", 10 + week, Fraction(1, 8))]
        tasks.append(Task("review", 1000 + week - 1, Fraction(3, 2)))
        pairs = [None, self.new_pairs(), self.new_pairs(), []][week % 4]
        lab = Lab(week, tasks, {"opens": now(-400), "closes": now(50), "late": (10, 3)}, pairs)
        turn = SECTIONS[week % 6 :] + SECTIONS[: week % 6]
        lab.sections = {
            turn[0]: {"opens": now(5)},
            turn[1]: {"closes": now(-30)},
            turn[2]: {"closes": now(-110)},
            turn[3]: {"closes": now(-3), "late": (25, 1)},
            turn[4]: {"closes": now(2)},
        }
        self.term.labs.append(lab)
        self.teacher.publish(lab)
        return lab

    def work(self) -> None:
        """On this week's lab and last week's, which overlap."""
        tops = sorted({task.top for lab in self.term.labs[-2:] for task in lab.tasks})
        for student in self.some(0.7):
            for top in self.chance.sample(tops, 2):
                reply = self.teacher.play(student.login, top)
                told = self.term.complete(student, top, now())
                assert ("passed" in reply) == any(told), (student, top, reply, told)
                if any(told):
                    assert int(reply.get("credit", 100)) in told, (student, top, reply, told)
                self.verdicts |= reply.keys() & {"passed", "credit", "early", "late"}

    def move_times(self, lab: Lab) -> None:
        """Between two sittings, the waiting section opens and an open one closes."""
        waiting, *_, last = lab.sections.values()
        waiting["opens"] = last["closes"] = now()
        self.teacher.publish(lab)

    def second_thoughts(self, lab: Lab) -> None:
        for student in self.some(0.1):
            lab.students[student.login] = {
                "closes": now(self.chance.choice([-60, -10, 100])),
                "note": "agreed",
            }
        for key in ("grant", "revoke"):
            for student in self.some(0.03):
                lab.students[student.login] = {key: [self.chance.choice(lab.tasks).name]}
        lab.times |= {"closes": now(-12), "late": (20, 5)}
        lab.sections = {name: times for name, times in lab.sections.items() if "opens" not in times}
        self.teacher.publish(lab)
        if lab.pairs:
            lab.pairs[0][0], lab.pairs[1][0] = lab.pairs[1][0], lab.pairs[0][0]
            self.teacher.publish(lab)

    def check_grades(self) -> None:
        enrolled = {login: each for login, each in self.term.students.items() if each.is_enrolled}
        term = {row["name"]: row for row in self.teacher.rows("gradebook --lab labs")}
        assert term.keys() == enrolled.keys()
        for lab in self.term.labs:
            expected = {login: self.term.points(lab, student) for login, student in enrolled.items()}
            assert {login: Fraction(row[f"Week {lab.week}"]) for login, row in term.items()} == expected
            alone = self.teacher.rows(f"gradebook --lab labs/week{lab.week}.toml")
            assert {row["name"]: Fraction(row["points"]) for row in alone} == expected
        for login, row in term.items():
            assert Fraction(row["points"]) == sum(
                self.term.points(lab, enrolled[login]) for lab in self.term.labs
            )
        status = self.teacher.rows("status --lab labs")
        assert {(row["name"], row["lab"], row["task"]): int(row["credit"]) for row in status} == {
            (login, f"week{lab.week}", task.name): self.term.credit(lab, task, student)
            for login, student in enrolled.items()
            for lab in self.term.labs
            for task in lab.tasks
        }


@pytest.fixture
def teacher(tmp_path: Path) -> Iterator[Teacher]:
    teacher = Teacher(tmp_path)
    yield teacher
    teacher.kill()


def test_every_grade_of_a_term_follows_the_rules(teacher: Teacher) -> None:
    course = Course(teacher)
    for week in range(1, WEEKS + 1):
        course.add_and_drop()
        lab = course.set_lab(week)
        course.work()
        if week == 2:
            lab.tasks[0].name, lab.tasks[0].was = "halving", ["search"]
        course.move_times(lab)
        course.work()
        if week == 3:
            teacher.kill()
            teacher.start()
        course.second_thoughts(lab)
        course.check_grades()
    assert course.verdicts == {"passed", "credit", "early", "late"}
