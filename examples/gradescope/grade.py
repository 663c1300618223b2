"""Finds the program in a Gradescope submission, builds it, and has `guessd check` grade it.

A client is started as PROGRAM HOST PORT TASK, with NAME PASSWORD after that if the lab has a login task.
A server is started as PROGRAM PORT. For a TLS task, the variable GUESSD_CERT names the certificate to trust.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SIDE = ""  # For a lab with tasks of both kinds, put client or server here.

# From an archive, the linker takes only what the program needs, so a second program does no harm.
# A C++ program may expect a C file to be compiled as either language, so it gets both.
NATIVE = """
for file; do
    $compiler -O2 -pthread -c "$file" -o "$BUILD/$((++n)).o" && ar qcs "$BUILD/rest.a" "$BUILD/$n.o"
    if [[ $compiler != cc && $file == *.c ]]; then
        cc -O2 -pthread -c "$file" -o "$BUILD/$((++n)).o" && ar qcs "$BUILD/rest.a" "$BUILD/$n.o"
    fi
done
$compiler -O2 -pthread -DWITH_TLS -o "$BUILD/program" "$MAIN" $(find "$BUILD" -name rest.a) -lm -lssl -lcrypto
"""
# The first command leaves out unused files, and the second finds those that are not in their package's
# folder. The third lets a file through that is not named after its class, as `java FILE` does.
JAVAC = """
javac -encoding UTF-8 -d "$BUILD" -cp "$BUILD" -sourcepath "$SOURCES" "$MAIN" 2>/dev/null ||
    javac -encoding UTF-8 -d "$BUILD" "$MAIN" "$@" ||
    javac -encoding UTF-8 -d "$BUILD" -XDrawDiagnostics "$MAIN" 2>&1 | grep -q class.public.should.be.in.file
"""
# The compiler has put the class in the folder of its package. If there is none, Java runs the source.
JAVA_CLASS = """
find "$BUILD" -name "$(basename "$MAIN" .java).class" -printf %P -quit | cut -d. -f1 | grep . || echo "$MAIN"
"""

# Each suffix has a bash script that builds, and a command that runs. Both start in the folder of the file
# $MAIN, and may use the empty folder $BUILD. The script's arguments are the other files with that suffix.
# $SOURCES lists that folder and those above it in the submission, one of which is the root of its package.
LANGUAGES = {
    ".py": ("", 'env PYTHONPATH="$SOURCES" python3 "$MAIN"'),
    ".c": ("compiler=cc" + NATIVE, '"$BUILD/program"'),
    ".cpp": ("compiler='c++ -std=gnu++20'" + NATIVE, '"$BUILD/program"'),
    ".cc": ("compiler='c++ -std=gnu++20'" + NATIVE, '"$BUILD/program"'),
    ".java": (JAVAC, f'java -cp "$BUILD" "$({JAVA_CLASS})"'),
    # ".js": ("", 'node "$MAIN"'),
}
# The further suffixes of the files that a program may be built from.
RELATED = {".cpp": [".cc", ".c"], ".cc": [".cpp", ".c"]}
# The names of main files, in lower case and in order of preference.
NAMES = {
    "client": ["client", "main", "starter"],
    "server": ["server", "main", "server_starter", "serverstarter"],
}
ARGUMENTS = {"client": ["{host}", "{port}", "{task}"], "server": ["{port}"]}
MOST_PROGRAMS = 6
BUILD_SECONDS = 120
LONGEST_TEXT = 10_000

ROOT = Path(os.environ.get("AUTOGRADER", "/autograder")).resolve()
CHECK = [str(ROOT / "source/guessd"), "check", str(ROOT / "source/lab.toml")]
NOBODY = 65534
IS_ROOT = os.geteuid() == 0
AS_STUDENT = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if IS_ROOT else []


@dataclass
class Attempt:
    """The outcome for one main file. One that does not compile has no tests."""

    name: str
    account: str
    tests: list[dict[str, Any]] = field(default_factory=list)

    def score(self) -> float:
        return float(sum(test["score"] for test in self.tests))

    def failures(self) -> list[dict[str, Any]]:
        return [test for test in self.tests if test["status"] == "failed"]


def side_of_lab() -> str:
    """Status 2 means that the lab has no task for a server."""
    probe = subprocess.run(
        [*CHECK, "--side", "server", "--", "true", "{port}"], capture_output=True, check=False
    )
    return "server" if probe.returncode in (0, 1) else "client"


def give_to_student(folder: Path) -> None:
    if IS_ROOT:
        subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", folder], check=True)


def unpack(work: Path) -> list[Path]:
    """Copies the submission to `work`, and returns its files, the least deep first."""

    def unwanted(folder: str, names: list[str]) -> list[str]:
        return [
            name for name in names if name.startswith((".", "__MACOSX")) or Path(folder, name).is_symlink()
        ]

    shutil.copytree(ROOT / "submission", work, ignore=unwanted)
    give_to_student(work)
    # Gradescope unpacks a zip that is uploaded alone, but not one inside it.
    for archive in list(work.rglob("*.zip")):
        command = [*AS_STUDENT, "python3", "-I", "-m", "zipfile", "-e", str(archive), str(archive.parent)]
        subprocess.run(command, capture_output=True, check=False)
    for path in list(work.rglob("*")):
        if (
            path.suffix.lower() in LANGUAGES
            and path.is_file()
            and not path.with_suffix(path.suffix.lower()).exists()
        ):
            path.rename(path.with_suffix(path.suffix.lower()))
    # A Python virtual environment holds hundreds of programs, some called main.py or server.py.
    environments = {path.parent for path in work.rglob("pyvenv.cfg")} - {work}
    files = [path for path in work.rglob("*") if path.is_file() and not path.name.startswith(".")]
    files = [path for path in files if environments.isdisjoint(path.parents)]
    for path in files:
        if path.suffix == ".java":
            # javac refuses a byte-order mark, and any byte that is not UTF-8, even in a comment.
            path.write_bytes(path.read_bytes().decode("utf-8-sig", "ignore").encode())
    return sorted(files, key=lambda path: (len(path.parts), path))


def main_files(files: list[Path], side: str) -> tuple[list[Path], list[Path]]:
    """The files with a usual name, then those not named for the other side, any with a `main` first."""
    sources = [path for path in files if path.suffix in LANGUAGES]
    usual = [path for name in NAMES[side] for path in sources if path.stem.lower() == name]
    other_side = ["client"] if side == "server" else NAMES["server"]
    others = [path for path in sources if path not in usual and path.stem.lower() not in other_side]
    return usual, sorted(others, key=lambda path: not re.search(rb"\bmain\s*\(|__main__", path.read_bytes()))


def attempt(main: Path, files: list[Path], work: Path, side: str) -> Attempt:
    build_script, run_command = LANGUAGES[main.suffix]
    suffixes = [main.suffix, *RELATED.get(main.suffix, [])]
    others = [path for path in files if path.suffix in suffixes and path != main]
    others.sort(key=lambda path: path.parent != main.parent)
    build = Path(tempfile.mkdtemp(dir=work.parent))
    give_to_student(build)
    headers = sorted({str(path.parent) for path in files if path.suffix in (".h", ".hpp")})
    settings = {"MAIN": f"./{main.name}", "BUILD": str(build), "HOME": str(build), "CPATH": ":".join(headers)}
    sources = ":".join(
        os.path.relpath(work / folder, main.parent) for folder in main.relative_to(work).parents
    )
    environment = {**os.environ, **settings, "SOURCES": sources, "LC_ALL": "C.UTF-8"}
    name = listed([main], work)

    account = f"Ran: {name}"
    if build_script:
        built = listed([main, *others], work)
        command = ["timeout", str(BUILD_SECONDS), *AS_STUDENT, "bash", "-c", build_script, "build"]
        command += [f"./{os.path.relpath(path, main.parent)}" for path in others]
        with tempfile.TemporaryFile() as log:
            status = subprocess.call(command, cwd=main.parent, env=environment, stdout=log, stderr=log)
            log.seek(0)
            messages = log.read(LONGEST_TEXT).decode(errors="replace")
        if status == 124:
            messages += f"\nThe compiler was stopped after {BUILD_SECONDS} s."
        if status:
            return Attempt(name, f"{name} does not compile. The compiler was given: {built}\n{messages}")
        account = f"Built from what it needs of: {built}\n{account}"

    command = [*CHECK, "--side", side, "--format", "gradescope", "--", *AS_STUDENT]
    command += ["bash", "-c", f'exec {run_command} "$@"', "run", *ARGUMENTS[side]]
    checked = subprocess.run(command, cwd=main.parent, env=environment, stdout=subprocess.PIPE, check=False)
    if checked.returncode not in (0, 1):
        # That is the grader's own fault, which Gradescope shows as such.
        raise SystemExit(checked.returncode)
    return Attempt(name, account, json.loads(checked.stdout)["tests"])


def listed(files: list[Path], work: Path) -> str:
    names = ", ".join(str(path.relative_to(work)) for path in files)
    return os.fsencode(names[:LONGEST_TEXT]).decode(errors="replace") or "nothing"


def grade(work: Path, side: str) -> dict[str, Any]:
    """Tries each program until one passes everything, and gives the results of the best."""
    files = unpack(work)
    usual, others = main_files(files, side)
    mains = usual + others
    paragraphs = [f"Received: {listed(files, work)}"]
    attempts: list[Attempt] = []
    for main in mains[:MOST_PROGRAMS]:
        attempts.append(attempt(main, files, work, side))
        if attempts[-1].tests and not attempts[-1].failures():
            break
    if not attempts:
        paragraphs.append(f"Submit {', '.join(side + suffix for suffix in LANGUAGES)} or a starter.")
    # A file with another name that scores nothing is probably only a part, and its failure would mislead.
    parts = [tried for tried in attempts[len(usual) :] if usual and not tried.score()]
    rivals = [tried for tried in attempts if tried not in parts]
    best = max(rivals, key=lambda tried: (tried.score(), bool(tried.tests)), default=Attempt("", ""))
    for tried in rivals:
        paragraphs.append(tried.account)
        if tried is best and tried.tests:
            paragraphs[-1] += f"\nGraded: {tried.name}"
        elif tried.tests:
            paragraphs[-1] += f"\nIt scored {tried.score():g}, which is no better, so it does not count."
            if tried.score() == best.score():
                # This may be the one that the student worked on.
                paragraphs += [f"{test['name']}: {test['output']}" for test in tried.failures()[:1]]
    if parts:
        names = ", ".join(tried.name for tried in parts)
        paragraphs.append(f"These scored nothing alone: {names}. If one is your main file, name it {side}.")
    if len(attempts) == MOST_PROGRAMS < len(mains):
        paragraphs.append(f"Not tried: {listed(mains[MOST_PROGRAMS:], work)}")
    outcome: dict[str, Any] = {"tests": best.tests} if best.tests else {"score": 0}
    return {**outcome, "output": "\n\n".join(paragraphs), "output_format": "text"}


def run() -> None:
    if re.search(rb"(?m)^[^#\n]*\blogin\s*=\s*true", (ROOT / "source/lab.toml").read_bytes()):
        ARGUMENTS["client"] += ["student", "password"]
    # The submission is built and run as another user, so it cannot read the lab or touch the results.
    for name in ("source", "results"):
        (ROOT / name).chmod(0o700)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        results = grade(Path(folder, "submission"), SIDE or side_of_lab())
    (ROOT / "results/results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    run()
