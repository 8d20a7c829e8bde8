import os
import signal
import subprocess
from pathlib import Path

import pytest
from commands import WEFT, program, weft


def test_weft_is_the_only_platform_and_nothing_is_left_behind() -> None:
    result = weft("run", "--", *program("platforms"))
    assert (result.stdout, result.stderr) == ("Weft\n", "")
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


@pytest.mark.parametrize("separator", [["--"], []])
def test_arguments_arrive_untouched(separator: list[str]) -> None:
    words = ["--check", "[a,b]", "", "two words", "--", "--help", "cache"]
    assert weft("run", *separator, "printf", "%s\n", *words).stdout.splitlines() == words


def test_the_streams_and_the_status_are_the_programs() -> None:
    result = weft("run", "--", "sh", "-c", "cat; echo aside >&2; exit 42", stdin="given", status=42)
    assert (result.stdout, result.stderr) == ("given", "aside\n")


def test_a_program_that_cannot_start_is_reported() -> None:
    assert "cannot run ./absent" in weft("run", "--profile", "--", "./absent", status=127).stderr
    Path("text").touch()
    assert "Permission denied" in weft("run", "--", "./text", status=126).stderr


@pytest.mark.parametrize("setting", ["WEFT_TUNING=nver", "WEFT_THREADS=0", "WEFT_CPU=z80"])
def test_a_bad_setting_is_ignored_with_one_warning(setting: str) -> None:
    (warning,) = weft("run", "--", "env", setting, *program("everyday")).stderr.splitlines()
    assert f"ignoring {setting}" in warning


def test_a_signal_that_ends_the_program_is_reported() -> None:
    assert "Killed" in weft("run", "--", "sh", "-c", "kill -KILL $$", status=128 + signal.SIGKILL).stderr


def test_a_signal_is_passed_on() -> None:
    script = "trap 'exit 7' TERM; echo ready; while sleep 0.05; do :; done"
    with subprocess.Popen([WEFT, "run", "--", "sh", "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout
        process.stdout.readline()
        process.terminate()
        assert process.wait(timeout=60) == 7


def test_a_trace_that_cannot_be_written_stops_the_run_before_it_starts() -> None:
    result = weft("run", "--trace", "absent/trace.json", "--", "echo", "ran", status=125)
    assert "absent/trace.json: No such file" in result.stderr
    assert result.stdout == ""


def test_check_passes_a_sound_program() -> None:
    assert weft("run", "--check", "--", *program("everyday")).stderr == ""


def test_check_fails_on_a_finding_that_the_program_hides() -> None:
    result = weft("run", "--check", "--", "sh", "-c", '"$@"; true', "sh", *program("overruns"), status=3)
    assert "twice" in result.stderr
