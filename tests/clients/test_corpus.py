"""Grades the clients in corpus/ by the example lab. A right one must pass, and a wrong one get its cause.

GUESSD_CORPUS_RUNS sets how often each client runs, and GUESSD_CORPUS_JOBS how many run at once.

No file in corpus/ is a working client. The strategies cannot connect and the bases have no strategy, so
nothing that a student could copy unchanged passes a task. Only `build` puts them together.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from support import EXAMPLES, GUESSD, compile_c, run

CORPUS = Path(__file__).parent / "corpus"
RIGHT, WRONG = (tomllib.loads((CORPUS / name).read_text()) for name in ("right.toml", "wrong.toml"))
RUNS = int(os.environ.get("GUESSD_CORPUS_RUNS", 1))
JOBS = int(os.environ.get("GUESSD_CORPUS_JOBS", 12))
STRATEGY = re.compile(r"(?<=-- YOUR STRATEGY --).*?\n(.*\n)[^\n]*-- END OF YOUR STRATEGY", re.DOTALL)
TASKS = ["search", "answering", "framing", "pipelining", "lie"]
# Seconds. The shorter is over the 5 s of `no_line_end`.
TIMEOUT, HANG_TIMEOUT = 150, 12

Command = list[object]
Verdicts = dict[str, list[Future[Any]]]


def source_of(client: dict[str, Any]) -> tuple[str, str]:
    """The name and the text of a client of right.toml or wrong.toml."""
    base = CORPUS / "plain.py" if "base" not in client else EXAMPLES / client["base"]
    source = base.read_text()
    [(start, end)] = [strategy.span(1) for strategy in STRATEGY.finditer(source)]
    source = source[:start] + (CORPUS / f"strategy{base.suffix}").read_text() + source[end:]
    for old, new in client.get("edits", []):
        assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
        source = source.replace(old, new)
    return base.name, source


def build(folder: Path, name: str, source: str) -> Command:
    """Returns the command that runs the source."""
    folder.mkdir()
    path = folder / name
    path.write_text(source)
    if path.suffix == ".c":
        return [compile_c(path, folder)]
    if path.suffix == ".java":
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", path], check=True)
        return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", folder, path.stem]
    return [sys.executable, "-S", path]


def check(lab: Path, task: str, timeout: int, command: Command) -> Any:
    result = run(
        GUESSD, "check", lab, "--task", task, "--timeout", timeout, "--format", "json", "--", *command
    )
    assert result.returncode in (0, 1), result.stderr
    [verdict] = json.loads(result.stdout)["tasks"]
    return verdict


@pytest.fixture(scope="module")
def verdicts(request: Any, example_lab: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Verdicts]:
    """The verdicts to come for each client whose test is selected. Most clients wait, so many run at once."""
    folder = tmp_path_factory.mktemp("corpus")
    selected = [item for item in request.session.items if "verdicts" in item.fixturenames]
    clients = {name: (RIGHT | WRONG)[name] for name in (item.callspec.params["name"] for item in selected)}
    commands = {name: build(folder / name, *source_of(client)) for name, client in clients.items()}
    coming: Verdicts = {name: [] for name in clients}
    with ThreadPoolExecutor(JOBS) as pool:
        for name in list(clients) * RUNS:
            timeout = HANG_TIMEOUT if clients[name].get("hangs") else TIMEOUT
            command = [*commands[name], "{host}", "{port}", "{task}"]
            for task in clients[name].get("tasks", ["search"]):
                coming[name].append(pool.submit(check, example_lab, task, timeout, command))
        yield coming
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_client_passes_every_run(name: str, verdicts: Verdicts) -> None:
    assert [run.result() for run in verdicts[name] if not run.result()["passed"]] == []


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_client_fails_every_run_with_its_cause(name: str, verdicts: Verdicts) -> None:
    results = [run.result() for run in verdicts[name]]
    causes = Counter("passed" if result["passed"] else result["why"] for result in results)
    print(
        name, dict(causes), *{result["why"]: result["message"] for result in results}.values(), sep="\n    "
    )
    assert set(causes) <= set(WRONG[name]["why"])
    assert [
        result for result in results if not re.search(WRONG[name].get("says", "."), result["message"])
    ] == []


BLIND = """
import random, socket, sys, threading
connection = socket.create_connection((sys.argv[1], int(sys.argv[2])))
moves = sys.argv[4].split(",")
count, repeats = map(int, sys.argv[5:])
rounds = ([f"NEW task={sys.argv[3]}", *random.choices(moves, k=count)] for _ in range(repeats))
reader = threading.Thread(target=connection.makefile("rb").read)
reader.start()
connection.sendall("".join(f"{line}\\n" for lines in rounds for line in lines).encode())
connection.shutdown(socket.SHUT_WR)
"""


def passed_by(lab: Path, commands: list[Command]) -> set[str]:
    """The tasks that any of the commands passes."""
    with ThreadPoolExecutor(JOBS) as pool:
        runs = [pool.submit(check, lab, task, TIMEOUT, words) for words in commands for task in TASKS]
    return {run.result()["name"] for run in runs if run.result()["passed"]}


def blind(moves: str, count: int) -> Command:
    """Sends rounds of `count` lines, each drawn from `moves`, and looks at no reply."""
    return [sys.executable, "-c", BLIND, "{host}", "{port}", "{task}", moves, count, 20 if count < 100 else 2]


def test_fixed_text_passes_only_pipelining(example_lab: Path) -> None:
    texts = [blind("c", 1), blind("h", 25), blind("l", 25), blind("500000", 1), blind("0", 200)]
    assert passed_by(example_lab, texts) == {"pipelining"}


def test_a_coin_passes_nothing(example_lab: Path) -> None:
    assert passed_by(example_lab, [blind("0,1", 200), blind("h,l,c", 3)]) == set()


def test_no_unchanged_program_passes(example_lab: Path, tmp_path: Path) -> None:
    place = ["{host}", "{port}", "{task}"]
    starters = [EXAMPLES / name for name in ("starter.py", "starter.c", "Starter.java")]
    sources = [*starters, CORPUS / "plain.py", CORPUS / "strategy.py"]
    commands = [[*build(tmp_path / path.name, path.name, path.read_text()), *place] for path in sources]
    bot = [sys.executable, EXAMPLES / "bot.py", "--host", "{host}", "--port", "{port}"]
    commands += [[*bot, "--rounds", 20, game] for game in ("guess", "adaptive", "feedback", "forecast")]
    assert passed_by(example_lab, commands) == set()
