"""Runs examples/gradescope/ in the folders that Gradescope provides."""

import io
import json
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from support import EXAMPLES, GUESSD, Result, run
from test_corpus import source_of

Files = dict[str, str | bytes]
Grade = Callable[..., Any]

SEARCH = '[[task]]\nname = "search"\ngame = "guess 1 1000"\nstrict = true\nrounds = 5\nwithin_par = true\n'
LAB = f'name = "Lab" # A private note.\n{SEARCH}'
SERVER_LAB = 'name = "Lab"\n[[task]]\nname = "greeting"\nserver = "greeting"\n'
STAND_IN = """fn main() {
    print!("built here");
    std::process::exit(if std::env::args().any(|word| word == "server") { 2 } else { 0 })
}"""
STARTERS = ["starter.py", "starter.c", "Starter.java"]
PYTHON, C, JAVA = (source_of({"base": name})[1] for name in STARTERS)


def example(name: str) -> str:
    return (EXAMPLES / name).read_text()


def zipped(name: str, text: str) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


@pytest.fixture
def root() -> Iterator[Path]:
    """As on Gradescope, and unlike `tmp_path`, every user can look into it."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        shutil.copytree(EXAMPLES / "gradescope", root / "source")
        shutil.copyfile(GUESSD, root / "source/guessd")
        (root / "submission").mkdir()
        (root / "results").mkdir()
        yield root


def set_up(root: Path, lab: str = LAB) -> Result:
    (root / "source/lab.toml").write_text(lab)
    return run(root / "source/setup.sh", AUTOGRADER=str(root))


@pytest.fixture
def grade(root: Path) -> Grade:
    """A function from submitted files, and a lab, to the results."""

    def grade(files: Files, lab: str = LAB) -> Any:
        for name, content in files.items():
            path = root / "submission" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        for result in set_up(root, lab), run(root / "source/run_autograder", AUTOGRADER=str(root)):
            assert result.returncode == 0, result.stderr
        results = json.loads((root / "results/results.json").read_text())
        assert results["output_format"] == "text"
        return results

    return grade


def scores(results: Any) -> list[float]:
    assert "tests" in results, results["output"]
    return [test["score"] for test in results["tests"]]


@pytest.mark.parametrize("base", STARTERS)
def test_a_finished_starter_passes_with_and_without_tls(grade: Grade, base: str) -> None:
    secure = SEARCH.replace('"search"', '"secure"\ntls = true\nnotes = true\npoints = 2')
    results = grade(dict([source_of({"base": base})]), LAB + secure)
    assert scores(results) == [1, 2], results


# In each, the first file is the one to be graded.
PACKAGINGS: dict[str, Files] = {
    "java in a package, flat, with a name in cp1252": {
        "Starter.java": f"// Jörg\npackage edu.lab;\n{JAVA}\nclass Größe extends Net {{}}".encode("cp1252"),
        "Net.java": "\ufeffpackage edu.lab; class Net {}",
    },
    "c files in a folder from macOS, beside another program": {
        "my lab/src/client.c": f'#include "net.h"\n{C}\nint use(void) {{ return dial(); }}',
        "my lab/src/net.c": "int dial(void) { return 0; }",
        "my lab/src/old.c": "int main(void) { return 1; }",
        "my lab/include/net.h": "int dial(void);",
        "__MACOSX/my lab/src/._client.c": b"\0\5\26\7",
    },
    "beside an untouched starter": {"starter.py": PYTHON, "starter.c": example("starter.c")},
    "after an untouched starter": {"work/starter.c": C, "starter.py": example("starter.py")},
    "java that is not named after its class": {"Client.java": JAVA},
    "under another name, beside an untouched starter": {
        "lab1.py": PYTHON,
        "starter.py": example("starter.py"),
    },
    "c++ in two files": {
        "client.cpp": f"{C}\nbool is_win(const char *); bool use() {{ return is_win(line); }}",
        "reply.cpp": "#include <string_view>\n"
        'bool is_win(const char *line) { return std::string_view(line).starts_with("CORRECT"); }',
    },
    "java in a deep package, under another name, behind many parts and beside a unit test": {
        "src/main/edu/lab/Starter2.java": "package edu.lab;\n"
        + JAVA.replace("Starter", "Starter2")
        + "class Use extends A {}",
        **{f"src/main/edu/lab/{name}.java": f"package edu.lab; class {name} {{}}" for name in "ABCDEF"},
        "src/test/edu/lab/Test.java": "package edu.lab; import org.junit.Test;",
    },
    "python that imports its own package": {
        "lab/client.py": PYTHON.replace("import sys", "import sys\nimport lab.util"),
        "lab/util.py": "",
    },
    "c++ with c files, one of which is no c++": {
        "client.cpp": f'{C}\nextern "C" int dial(); int say(); int use() {{ return dial() + say(); }}',
        "net.c": "int dial(void) { int new = 0; return new; }",
        "say.c": "int say(void) { return 0; }",
    },
    "under another name": {"lab 1 (2).py": PYTHON, "helper.py": ""},
}


@pytest.mark.parametrize("name", PACKAGINGS)
def test_a_right_program_passes_however_it_is_packed_and_is_named(grade: Grade, name: str) -> None:
    files = PACKAGINGS[name]
    results = grade(files)
    assert scores(results) == [1], results
    assert f"Graded: {next(iter(files))}" in results["output"]
    received = results["output"].splitlines()[0].removeprefix("Received: ").split(", ")
    assert set(received) == {name for name in files if "MACOSX" not in name}


def test_a_starter_is_given_a_login_for_a_login_task(grade: Grade) -> None:
    lab = f'{LAB}[[task]]\nname = "hello"\nlogin = true'
    assert scores(grade({"starter.py": PYTHON}, lab)) == [1, 1]


def test_a_virtual_environment_is_left_out(grade: Grade) -> None:
    packages = {f"venv/lib/{number}/main.py": "" for number in range(6)}
    assert scores(grade({"starter.py": PYTHON, "venv/pyvenv.cfg": "", **packages})) == [1]


def test_a_part_of_a_failing_program_is_not_shown_as_a_program(grade: Grade) -> None:
    results = grade({"client.c": "int main(void) { return }", "notes.py": ""})
    assert "client.c:1" in results["output"]
    assert "scored nothing alone: notes.py" in results["output"]
    assert "tests" not in results


def test_set_up_needs_the_side_of_a_lab_that_has_both(root: Path) -> None:
    both = SERVER_LAB + SEARCH
    assert "set SIDE" in set_up(root, both).stderr
    script = root / "source/grade.py"
    script.write_text(script.read_text().replace('SIDE = ""', 'SIDE = "client"'))
    assert set_up(root, both).returncode == 0


def test_a_zip_is_unpacked(grade: Grade) -> None:
    assert scores(grade({"lab.zip": zipped("lab/client.py", PYTHON)})) == [1]


def test_each_of_two_failing_programs_is_shown_its_own_error(grade: Grade) -> None:
    results = grade({"client.py": "print(undefined)", "starter.py": "1 / 0"})
    assert scores(results) == [0]
    assert "NameError" in results["tests"][0]["output"]
    assert "ZeroDivisionError" in results["output"]


@pytest.mark.parametrize(
    ("name", "says"), [("client.c", "client.c:1"), ("n\udcf6tes.txt", "Submit client.py")]
)
def test_what_cannot_run_gets_nothing_and_the_reason_in_valid_unicode(
    grade: Grade, name: str, says: str
) -> None:
    results = grade({name: 'int main(void) { puts("Größe") return 0; }'.encode("cp1252")})
    assert results["score"] == 0
    assert says.encode() in results["output"].encode()


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can run a program as another user.")
def test_neither_the_program_nor_its_compiler_can_read_the_lab(grade: Grade, root: Path) -> None:
    lab = root / "source/lab.toml"
    results = grade({"client.py": f"print(open('{lab}').read())", "client.c": f'#include "{lab}"'})
    assert "Permission denied" in results["output"]
    assert "Permission denied" in results["tests"][0]["output"]
    assert "private note" not in json.dumps(results)


def test_a_server_lab_grades_a_server_in_a_folder(grade: Grade) -> None:
    assert "Submit server.py" in grade({"client.py": ""}, SERVER_LAB)["output"]
    results = grade({"lab/server.c": example("server_starter.c")}, SERVER_LAB)
    assert scores(results) == [1]
    assert "Graded: lab/server.c" in results["output"]


def test_a_server_may_have_the_client_starters_name_and_a_suffix_in_capitals(grade: Grade) -> None:
    assert scores(grade({"Starter.PY": example("server_starter.py")}, SERVER_LAB)) == [1]


def test_one_line_adds_a_language(grade: Grade, root: Path) -> None:
    script = root / "source/grade.py"
    script.write_text(
        script.read_text().replace("LANGUAGES = {", """LANGUAGES = {".sh": ("", 'bash "$MAIN"'),""")
    )
    client = r"exec 3<>/dev/tcp/$1/$2; printf 'NEW task=one\n7\nQUIT\n' >&3; cat <&3"
    assert scores(
        grade({"client.sh": client}, 'name = "Lab"\n[[task]]\nname = "one"\ngame = "guess 7 7"')
    ) == [1]


def test_set_up_needs_right_tasks_but_no_pair_sheet_or_zone(root: Path) -> None:
    assert set_up(root, f'partners = "pairs.csv"\nzone = "Not/Here"\n{LAB}').returncode == 0
    result = set_up(root, LAB.replace("rounds", "runds"))
    assert result.returncode == 1
    assert "runds" in result.stderr


def test_set_up_refuses_an_executable_for_another_system(root: Path) -> None:
    (root / "source/guessd").write_bytes(b"\xcf\xfa\xed\xfe\x0c\0\0\1")
    assert "not for Linux" in set_up(root).stderr


def test_set_up_builds_a_source_package_when_there_is_no_executable(root: Path, tmp_path: Path) -> None:
    """A tiny package stands in for ours, which takes minutes to build."""
    (root / "source/guessd").unlink()
    assert "cargo package" in set_up(root).stderr
    package = 'name = "guessd"\nversion = "1.0.0"\n'
    (tmp_path / "Cargo.toml").write_text(f'[package]\n{package}edition = "2024"')
    (tmp_path / "Cargo.lock").write_text(f"version = 4\n[[package]]\n{package}")
    (tmp_path / "src").mkdir()
    (tmp_path / "src/main.rs").write_text(STAND_IN)
    with tarfile.open(root / "source/guessd-1.0.0.crate", "w:gz") as archive:
        archive.add(tmp_path, "guessd-1.0.0")
    result = set_up(root)
    assert (result.returncode, result.stdout) == (0, "built here"), result.stderr
