from pathlib import Path

import pytest
from support import GUESSD, run


@pytest.fixture(scope="session")
def example_lab(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("lab") / "lab.toml"
    path.write_text(run(GUESSD, "lab", "example").stdout)
    return path


@pytest.fixture(scope="session")
def server_lab(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("lab") / "server-lab.toml"
    path.write_text(run(GUESSD, "lab", "example", "--server").stdout)
    return path
