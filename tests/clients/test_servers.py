"""Grades the servers in corpus/servers/. A right one must pass, and a wrong one get its cause.

GUESSD_CORPUS_RUNS sets how often each server runs, and GUESSD_CORPUS_JOBS how many run at once.
"""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest
from support import EXAMPLES, GUESSD, compile_c, run
from test_corpus import CORPUS, RUNS, Command, build

SERVERS = CORPUS / "servers"
RIGHT, WRONG = (tomllib.loads((SERVERS / name).read_text()) for name in ("right.toml", "wrong.toml"))
JOBS = int(os.environ.get("GUESSD_CORPUS_JOBS", 24))
STAGES = ["greeting", "rounds", "errors", "framing", "concurrent", "robust", "leaderboard"]
TIMEOUT = 170  # Seconds, for a server that does not hang.

Verdicts = dict[str, list[Future[Any]]]


def source_of(server: dict[str, Any]) -> tuple[str, str]:
    """The name and the text of a server of right.toml or wrong.toml."""
    base = SERVERS / server.get("base", "threads.py")
    source = base.read_text()
    if base.suffix == ".py":
        source = (SERVERS / "game.py").read_text() + source
    for old, new in server.get("edits", []):
        assert source.count(old) == 1, f"{old!r} occurs {source.count(old)} times"
        source = source.replace(old, new)
    return ("server.py" if base.suffix == ".py" else base.name), source


def check(lab: Path, command: Command, *flags: object) -> Any:
    result = run(GUESSD, "check", lab, *flags, "--format", "json", "--", *command, "{port}")
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["tasks"]


@pytest.fixture(scope="module")
def verdicts(request: Any, server_lab: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Verdicts]:
    """The verdicts to come for each server whose test is selected. Those that hang start first."""
    folder = tmp_path_factory.mktemp("servers")
    selected = [item for item in request.session.items if item.module is request.module]
    names = [item.callspec.params["name"] for item in selected if "verdicts" in item.fixturenames]
    servers = {name: (RIGHT | WRONG)[name] for name in names}
    commands = {name: build(folder / name, *source_of(server)) for name, server in servers.items()}
    coming: Verdicts = {name: [] for name in servers}
    with ThreadPoolExecutor(JOBS) as pool:
        for name in sorted(servers, key=lambda name: "timeout" not in servers[name]) * RUNS:
            server = servers[name]
            for stage in [server["stage"]] if name in WRONG else server.get("stages", STAGES):
                flags = ("--task", stage, "--timeout", server.get("timeout", TIMEOUT))
                coming[name].append(pool.submit(check, server_lab, commands[name], *flags))
        yield coming
        pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_server_passes_every_run(name: str, verdicts: Verdicts) -> None:
    assert [result for run in verdicts[name] for result in run.result() if not result["passed"]] == []


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_server_fails_every_run_with_its_cause(name: str, verdicts: Verdicts) -> None:
    server, results = WRONG[name], [result for run in verdicts[name] for result in run.result()]
    causes = Counter("passed" if result["passed"] else result["why"] for result in results)
    print(name, dict(causes), results[0]["message"], sep="\n")
    assert set(causes) <= set(server["why"])
    for result in results:
        assert result["name"] == server["stage"]
        assert re.search(server["says"], result["message"]), result
        if "prints" in server:
            assert re.search(server["prints"], "\n".join(result["output"])), result


@pytest.mark.parametrize("starter", ["server_starter.py", "server_starter.c", "ServerStarter.java"])
def test_a_starter_passes_greeting_and_no_more(starter: str, server_lab: Path, tmp_path: Path) -> None:
    path = EXAMPLES / starter
    if path.suffix == ".c":
        command: Command = [compile_c(path, tmp_path, "-pedantic", "-O2", "-Wall", "-Wextra", "-Werror")]
    else:
        command = build(tmp_path / "built", starter, path.read_text())
    with ThreadPoolExecutor(JOBS) as pool:
        results = pool.map(lambda stage: check(server_lab, command, "--task", stage)[0], STAGES)
    assert [result["why"] for result in results] == [None] + ["bad_reply"] * 6
