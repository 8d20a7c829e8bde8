import json
import signal
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest
from commands import BUILD, program, run, weft

Event = dict[str, Any]
VENDORS = str(BUILD / "vendors")


def events(phase: str = "X", name: str | None = None) -> list[Event]:
    return [e for e in json.loads(Path("t.json").read_bytes()) if e["ph"] == phase and name in (None, e["name"])]


@pytest.fixture(params=["CPU", "GPU"])
def kind(request: pytest.FixtureRequest) -> str:
    if f"{request.param:10}none" in weft("devices").stdout:
        pytest.skip("there is no such device")
    return str(request.param)


def test_builds_commands_and_transfers_are_in_order(kind: str) -> None:
    weft("run", "--trace", "t.json", "--", *program("everyday", kind), WEFT_CACHE="off")
    commands = [e for e in events() if "device" in e["args"]]
    names = ["write buffer", "twice", "twice", "twice", "größer", "marker", "read buffer"]
    assert [e["name"] for e in commands] == names
    assert [e["cat"] for e in commands] == ["transfer", *["kernel"] * 4, "command", "transfer"]
    assert all(a["ts"] + a["dur"] <= b["ts"] + 0.002 for a, b in pairwise(commands))
    assert all(e["dur"] > 0 and e["args"]["queued_us"] >= 0 for e in commands if e["cat"] == "kernel")
    assert commands[0]["args"]["bytes"] == commands[-1]["args"]["bytes"] == 4096
    assert (commands[1]["args"]["global"], commands[1]["args"]["local"]) == ("64 x 16", "8 x 4")

    steps = [events(name=name)[0] for name in ("build program", "prepare: twice", "generate: twice", "load: twice")]
    assert all(a["ts"] + a["dur"] <= b["ts"] for a, b in pairwise([*steps, commands[1]]))
    tracks = {e["tid"]: e["args"]["name"] for e in events("M", "thread_name")}
    assert {tracks[e["tid"]] for e in commands} == {f"{commands[0]['args']['device']}, queue 1"}


def test_the_profile_counts_each_kernel(kind: str) -> None:
    result = weft("run", "--profile", "--trace", "t.json", "--", *program("everyday", kind))
    rows = {words[6]: words for words in map(str.split, result.stderr.splitlines()) if len(words) == 7}
    assert (rows["twice"][2], rows["größer"][2]) == ("3", "1")
    times = [e["dur"] for e in events(name="twice")]
    assert float(rows["twice"][0]) == pytest.approx(sum(times) / 1000, abs=0.001)
    assert [float(word) for word in rows["twice"][4:6]] == pytest.approx([min(times), max(times)], abs=0.06)
    assert result.stdout == ""
    assert weft("profile", "t.json").stdout == result.stderr.lstrip()


def test_any_name_stays_text() -> None:
    weft("run", "--trace", "t.json", "--", *program("everyday", "CPU", """'-DNOTE="}]"'"""))
    assert '-DNOTE="}]"' in events(name="build program")[0]["args"]["options"]
    name = '"\\\t}]é\udcff'
    Path(name).symlink_to(BUILD / "bin/example-mandelbrot")
    weft("run", "--trace", "t.json", "--", f"./{name}")
    assert events("M", "process_name")[0]["args"]["name"] == '"\\\t}]é\ufffd'


def test_a_killed_program_leaves_a_whole_trace() -> None:
    run(*program("killed"), status=-signal.SIGKILL, WEFT_TRACE="t.json", OCL_ICD_VENDORS=VENDORS)
    assert len(events(name="twice")) == 5


def test_a_new_run_replaces_the_trace_and_forked_processes_share_it() -> None:
    Path("t.json").write_text("stale" * 100_000)
    run(*program("forks"), WEFT_TRACE="t.json", OCL_ICD_VENDORS=VENDORS)
    launches = Counter(e["pid"] for e in events(name="twice"))
    assert sorted(launches.values()) == [500, 501]
    assert {e["pid"] for e in events("M", "process_name")} == set(launches)


def test_programs_that_follow_each_other_share_one_run() -> None:
    weft("run", "--trace", "t.json", "--", "sh", "-c", '"$@" && cd / && "$@"', "sh", *program("everyday"))
    assert list(Counter(e["pid"] for e in events(name="twice")).values()) == [3, 3]


def test_a_skipped_command_shows_its_error() -> None:
    weft("run", "--trace", "t.json", "--", *program("skipped"))
    (launch,) = events(name="twice")
    assert (launch["dur"], launch["args"]["error"]) == (0, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST")


@pytest.mark.parametrize(("path", "cause"), [("absent/t.json", "No such file"), ("/dev/null", "not a regular file")])
def test_the_program_runs_on_without_a_trace(path: str, cause: str) -> None:
    (warning,) = run(*program("everyday"), WEFT_TRACE=path, OCL_ICD_VENDORS=VENDORS).stderr.splitlines()
    assert f"ignoring WEFT_TRACE={path}" in warning
    assert cause in warning


def test_a_trace_that_outgrows_the_file_limit_ends_whole() -> None:
    result = weft("run", "--trace", "t.json", "--", "sh", "-c", 'ulimit -f 2; "$@"', "sh", *program("everyday"))
    assert result.stderr.count("ends here: File too large") == 1
    assert events(name="build program")


def test_a_program_that_uses_no_opencl_has_an_empty_profile() -> None:
    assert "Nothing was built or run" in weft("run", "--profile", "--trace", "t.json", "--", "true").stderr
    assert events() == []


@pytest.mark.parametrize("contents", ["", "{}", "[1]", '[{"ph":"X"}]', '[{"ph":"M"},'])
def test_other_files_are_not_profiled(contents: str) -> None:
    Path("t.json").write_text(contents)
    assert "t.json is not a trace" in weft("profile", "t.json", status=1).stderr
