"""What is built when, what the disk cache may serve, and what an idle process costs."""

import platform
import sys
from pathlib import Path

import pytest
from commands import BUILD, Word, program, run

LIBRARY = BUILD / "lib/libweft.so"


def waiting(name: str) -> list[Word]:
    return [sys.executable, Path(__file__).with_name("waiting_programs.py"), name]


def builds_of(command: list[Word], **environment: str) -> tuple[int, int]:
    """How many sources and how many variants the command compiled."""
    usual = {"OCL_ICD_VENDORS": str(LIBRARY), "WEFT_CACHE": "cache", "WEFT_LOG": "builds", "WEFT_TUNING": "never"}
    log = run(*command, status=0, stdin="", **usual | environment).stderr
    return log.count("compiled a source"), log.count(" built in ")


def test_only_the_launched_kernel_is_compiled_and_only_once() -> None:
    assert builds_of(waiting("launches_one_of_many")) == (2, 1)


def test_the_latest_programs_keep_their_code_after_release() -> None:
    assert builds_of(waiting("builds_again"), WEFT_CACHE="off")[1] == 10


def test_a_build_does_not_wait_for_another_threads() -> None:
    assert builds_of(waiting("builds_beside_another")) == (3, 1)


def test_a_new_process_compiles_only_what_has_changed() -> None:
    assert builds_of(program("everyday")) == (1, 2)
    assert builds_of(program("everyday")) == (0, 0)
    assert builds_of(program("everyday", "CPU", "-Dtwice=twice"))[0] == 1
    if platform.machine() == "x86_64":
        assert builds_of(program("everyday"), WEFT_CPU="x86-64") == (0, 2)

    other = bytearray(LIBRARY.read_bytes())
    build_id = other.index(b"\3\0\0\0GNU\0") + 8
    other[build_id] ^= 1
    Path("other.so").write_bytes(other)
    assert builds_of(program("everyday"), OCL_ICD_VENDORS=str(Path("other.so").resolve())) == (1, 2)


def test_dozens_of_processes_share_damage_and_die() -> None:
    builds_of(waiting("crowd"))


def test_a_full_cache_only_misses() -> None:
    assert builds_of(waiting("with_no_room")) == (1, 2)
    assert list(Path("cache").iterdir()) == []


@pytest.mark.parametrize("folder", ["read-only", "read-only/below", "/proc/self/fdinfo"])
def test_a_read_only_cache_only_misses(folder: str) -> None:
    """Root may write to any folder but the last."""
    Path("read-only").mkdir(0o500)
    assert builds_of(program("everyday"), WEFT_CACHE=folder) == (1, 2)


def test_an_idle_process_stops_its_threads_and_gives_memory_back() -> None:
    builds_of(waiting("rests"))
