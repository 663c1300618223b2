"""The manual's rules for credit, apart from the server: this keeps every completion and reads no reply."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("America/New_York")

# The keys of a lab's, a section's or a student's table.
Table = dict[str, Any]


@dataclass
class Task:
    name: str
    top: int  # the game is `guess 1 TOP`, which stands for the task under any name
    points: Fraction
    was: list[str] = field(default_factory=list)


@dataclass
class Lab:
    week: int
    tasks: list[Task]
    times: Table
    pairs: list[list[str]] | None  # with None, the roster's groups apply
    sections: dict[str, Table] = field(default_factory=dict)
    students: dict[str, Table] = field(default_factory=dict)


@dataclass
class Student:
    login: str
    section: str
    group: str = ""
    is_enrolled: bool = True


@dataclass
class Completion:
    week: int
    top: int
    login: str
    at: datetime
    group: dict[str, int]  # the other members of the roster group then, and what it was worth to each


def worth(lab: Lab, student: Student, at: datetime) -> int:
    """The percentage that a completion at that moment earns by the student's times."""
    keys = lab.times | lab.sections.get(student.section, {}) | lab.students.get(student.login, {})
    if at < keys["opens"]:
        return 0
    percent, days = keys.get("late", (0, 0))
    for day in range(days + 1):
        # Adding even no days would move a time in the hour that autumn repeats to its first occurrence.
        end = keys["closes"].astimezone(ZONE) + timedelta(days=day) if day else keys["closes"]
        if at.timestamp() < end.timestamp():
            return max(0, 100 - int(percent) * day)
    return 0


@dataclass
class Term:
    students: dict[str, Student]
    labs: list[Lab] = field(default_factory=list)
    completions: dict[tuple[int, int], list[Completion]] = field(default_factory=dict)
    announced: dict[tuple[int, int, str], int] = field(default_factory=dict)

    def complete(self, student: Student, top: int, at: datetime) -> list[int]:
        """Returns the credit that the student should be told of, for each lab that has the game."""
        group = [
            other
            for other in self.students.values()
            if student.group and other.group == student.group and other.is_enrolled and other is not student
        ]
        told = []
        for lab in self.labs:
            for task in (task for task in lab.tasks if task.top == top):
                shares = {other.login: worth(lab, other, at) for other in group}
                completion = Completion(lab.week, top, student.login, at, shares)
                self.completions.setdefault((lab.week, top), []).append(completion)
                told.append(self.credit(lab, task, student))
                key = (lab.week, top, student.login)
                self.announced[key] = max(self.announced.get(key, 0), told[-1])
        return told

    def credit(self, lab: Lab, task: Task, student: Student) -> int:
        own = lab.students.get(student.login, {})
        if task.name in own.get("revoke", []):
            return 0
        if task.name in own.get("grant", []):
            return 100
        pair = next((pair for pair in lab.pairs or [] if student.login in pair), [student.login])
        best = self.announced.get((lab.week, task.top, student.login), 0)
        for completion in self.completions.get((lab.week, task.top), []):
            if completion.login in pair:
                best = max(best, worth(lab, student, completion.at))
            elif lab.pairs is None and student.login in completion.group:
                best = max(best, worth(lab, student, completion.at), completion.group[student.login])
        return best

    def points(self, lab: Lab, student: Student) -> Fraction:
        return sum((task.points * self.credit(lab, task, student) / 100 for task in lab.tasks), Fraction(0))
