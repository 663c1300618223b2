"""What the tests of clients share."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
GUESSD = Path(os.environ.get("GUESSD", ROOT / "target/debug/guessd")).resolve()
PATIENCE = 180  # Seconds. Only a hung client gets near it.

Result = subprocess.CompletedProcess[str]


def environment(**settings: str) -> dict[str, str]:
    """Ours, without the settings that would point guessd at a developer's own files."""
    return {key: value for key, value in os.environ.items() if not key.startswith("GUESSD_")} | settings


def run(*command: object, **settings: str) -> Result:
    words = [str(word) for word in command]
    return subprocess.run(
        words, capture_output=True, text=True, timeout=PATIENCE, check=False, env=environment(**settings)
    )


def compile_c(source: Path, folder: Path, *flags: str) -> Path:
    executable = folder / source.stem
    subprocess.run(["cc", "-std=c99", *flags, "-o", executable, source], check=True)
    return executable


def compile_java(source: Path, folder: Path) -> list[object]:
    """Returns the command that runs it. The flags make the JVM start quickly."""
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-d", folder, source], check=True)
    return ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", folder, source.stem]
