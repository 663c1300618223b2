"""Grades the clients in corpus/ by the example lab. A right one must pass, and a wrong one get its cause.

GUESSD_CORPUS_RUNS sets how often each client runs, and GUESSD_CORPUS_JOBS how many run at once.

No file in corpus/ is a working client. The strategies cannot connect and the bases have no strategy, so
nothing that a student could copy unchanged passes a task. Only `build` puts them together.
"""

import json
import os
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from support import EXAMPLES, GUESSD, compile_c, compile_java, run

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
        return compile_java(path, folder)
    return [sys.executable, "-S", path]


def check(lab: Path, task: str, timeout: int, command: Command) -> Any:
    result = run(
        GUESSD, "check", lab, "--task", task, "--timeout", timeout, "--format", "json", "--", *command
    )
    assert result.returncode in (0, 1), result.stderr
    [verdict] = json.loads(result.stdout)["tasks"]
    return verdict


def cause_of(verdict: Any) -> str:
    return "passed" if verdict["passed"] else str(verdict["why"])


@pytest.fixture(scope="module")
def verdicts(request: Any, example_lab: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Verdicts]:
    """The verdicts to come for each client whose test is selected. Most clients wait, so many run at once."""
    folder = tmp_path_factory.mktemp("corpus")
    items = [item for item in request.session.items if item.module is request.module]
    selected = [item for item in items if "verdicts" in item.fixturenames]
    clients = {name: (RIGHT | WRONG)[name] for name in (item.callspec.params["name"] for item in selected)}
    commands = {name: build(folder / name, *source_of(client)) for name, client in clients.items()}
    coming: Verdicts = {name: [] for name in clients}
    with ThreadPoolExecutor(JOBS) as pool:
        for name in list(clients) * RUNS:
            timeout = HANG_TIMEOUT if clients[name].get("hangs") else clients[name].get("timeout", TIMEOUT)
            command = [*commands[name], "{host}", "{port}", "{task}"]
            for task in clients[name].get("tasks", ["search"]):
                coming[name].append(pool.submit(check, example_lab, task, timeout, command))
        yield coming
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_client_passes_every_run(name: str, verdicts: Verdicts) -> None:
    assert verdicts[name]
    assert [run.result() for run in verdicts[name] if not run.result()["passed"]] == []


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_client_fails_every_run_with_its_cause_and_advice(name: str, verdicts: Verdicts) -> None:
    client, results = WRONG[name], [run.result() for run in verdicts[name]]
    print(name, dict(Counter(map(cause_of, results))))
    assert results
    for result in results:
        assert cause_of(result) in client["why"], result
        assert re.search(client["why"][result["why"]], result["message"]), result
        if "prints" in client:
            assert client["prints"] in "\n".join(result["output"]), result
        if "wire" in client:
            assert client["wire"] in "\n".join(result["wire"]), result


def test_no_wrong_client_is_content_with_vague_advice() -> None:
    vague = "Not found in the 20 attempts allowed. A line drew ERR. Your program ended. You left."
    patterns = [pattern for client in WRONG.values() for pattern in client["why"].values()]
    assert [pattern for pattern in patterns if re.search(pattern, vague)] == []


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


def outcomes(lab: Path, commands: list[Command]) -> set[str]:
    """The causes that the commands get over all the tasks, with `passed TASK` for each pass."""
    with ThreadPoolExecutor(JOBS) as pool:
        runs = [pool.submit(check, lab, task, TIMEOUT, words) for words in commands for task in TASKS]
    results = [run.result() for run in runs]
    return {f"passed {result['name']}" if result["passed"] else result["why"] for result in results}


def blind(moves: str, count: int) -> Command:
    """Sends rounds of `count` lines, each drawn from `moves`, and looks at no reply."""
    return [sys.executable, "-c", BLIND, "{host}", "{port}", "{task}", moves, count, 20 if count < 100 else 2]


# The tests below compare causes too, since a program that never got to play would also pass nothing.
# Whether a blind client's lines run out in mid-round depends on the deal, so `left` may not occur.


def test_fixed_text_passes_nothing(example_lab: Path) -> None:
    texts = [blind("c", 1), blind("h", 25), blind("l", 25), blind("500000", 1), blind("0", 200)]
    assert outcomes(example_lab, texts) - {"left"} == {"no_receipt", "refused", "wrong_answer"}


def test_a_coin_passes_nothing(example_lab: Path) -> None:
    assert outcomes(example_lab, [blind("0,1", 200)]) == {"low_score", "refused"}
    assert outcomes(example_lab, [blind("h,l,c", 3)]) <= {"left", "refused", "wrong_answer"}


def unchanged(source: Path, folder: Path) -> Command:
    return [*build(folder / source.name, source.name, source.read_text()), "{host}", "{port}", "{task}"]


def test_no_unchanged_starter_passes(example_lab: Path, tmp_path: Path) -> None:
    starters = [unchanged(EXAMPLES / name, tmp_path) for name in ("starter.py", "starter.c", "Starter.java")]
    assert outcomes(example_lab, starters) == {"over_par", "too_slow", "wrong_answer"}


def test_no_unchanged_file_of_the_corpus_passes(example_lab: Path, tmp_path: Path) -> None:
    assert outcomes(example_lab, [unchanged(CORPUS / "plain.py", tmp_path)]) == {"crashed"}
    assert outcomes(example_lab, [unchanged(CORPUS / "strategy.py", tmp_path)]) == {"never_connected"}


def test_the_example_bot_passes_nothing(example_lab: Path) -> None:
    bot = [sys.executable, EXAMPLES / "bot.py", "--host", "{host}", "--port", "{port}", "--rounds", 20]
    commands = [[*bot, game] for game in ("guess", "adaptive", "feedback", "forecast")]
    assert outcomes(example_lab, commands) == {"left", "other_game"}
