"""Runs examples/gradescope/ in the folders that Gradescope provides."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from support import EXAMPLES, GUESSD, run
from test_corpus import source_of

Grade = Callable[[str, str], Any]


@pytest.fixture
def grade(tmp_path: Path, example_lab: Path) -> Grade:
    """Sets the autograder up, and returns a function from a submitted file to its results."""
    source = shutil.copytree(EXAMPLES / "gradescope", tmp_path / "source")
    shutil.copyfile(GUESSD, source / "guessd")
    shutil.copyfile(example_lab, source / "lab.toml")
    (tmp_path / "submission").mkdir()
    (tmp_path / "results").mkdir()

    def run_script(name: str) -> None:
        result = run(source / name, AUTOGRADER=str(tmp_path))
        assert result.returncode == 0, result.stderr

    def grade(name: str, text: str) -> Any:
        (tmp_path / "submission" / name).write_text(text)
        run_script("run_autograder")
        return json.loads((tmp_path / "results/results.json").read_text())

    run_script("setup.sh")
    return grade


@pytest.mark.parametrize(("base", "extra"), [("starter.py", 1), ("starter.c", 0), ("Starter.java", 0)])
def test_a_finished_starter_gets_its_points(grade: Grade, base: str, extra: int) -> None:
    tests = grade(*source_of({"base": base}))["tests"]
    assert [(test["score"], test["max_score"]) for test in tests] == [(1, 1)] * 4 + [(extra, 0)]


def test_a_program_that_fails_is_shown_its_own_error(grade: Grade) -> None:
    tests = grade("client.py", "print(undefined)")["tests"]
    assert {(test["score"], test["status"]) for test in tests} == {(0, "failed")}
    assert "NameError" in tests[0]["output"]


@pytest.mark.parametrize(("name", "says"), [("client.c", "client.c:1"), ("notes.txt", "Submit client.py")])
def test_what_cannot_run_gets_nothing_and_the_reason(grade: Grade, name: str, says: str) -> None:
    results = grade(name, 'not "C"')
    assert results["score"] == 0
    assert says in results["output"]


def test_a_server_lab_grades_a_server(grade: Grade, server_lab: Path, tmp_path: Path) -> None:
    shutil.copyfile(server_lab, tmp_path / "source/lab.toml")
    assert "Submit server.py" in grade("client.py", "")["output"]
    tests = grade("server.c", (EXAMPLES / "server_starter.c").read_text())["tests"]
    assert [test["score"] for test in tests] == [1] + [0] * 6
    assert "NEW guess" in tests[1]["output"]
