"""Starting the weft command and the programs that it runs."""

import os
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEFT_TEST_BUILD", SOURCE / "build"))
WEFT = BUILD / "bin/weft"

Word = str | Path


def run(*words: Word, status: int = 0, stdin: str = "", **environment: str) -> subprocess.CompletedProcess[str]:
    """Runs a command, which must exit with `status`."""
    result = subprocess.run(
        words, input=stdin, capture_output=True, errors="replace", timeout=300, env=os.environ | environment
    )
    assert result.returncode == status, result.stdout + result.stderr
    return result


def weft(*words: Word, status: int = 0, stdin: str = "", **environment: str) -> subprocess.CompletedProcess[str]:
    return run(WEFT, *words, status=status, stdin=stdin, **environment)


def program(name: str, *arguments: str) -> list[Word]:
    """The command that calls one function of programs.py."""
    return [sys.executable, Path(__file__).with_name("programs.py"), name, *arguments]
