import os
import re
from pathlib import Path

import pytest
from commands import SOURCE, program, run, weft

FILL = "kernel void fill(global int* x) { x[get_global_id(0)] = get_global_id(0) * STEP; }\n"
MULTIPLY = SOURCE / "examples/multiply.cl"
MIXED = """\
kernel void mixed(global float* out, global const float* in, global const int* order, global int* count, int n) {
    int i = get_global_id(0);
    float sum = in[order[i]];
    for (int k = 0; k < order[i + n]; ++k)
        sum = sum * sum + 1;
    if (sum > 2)
        atomic_inc(count);
    out[i] = sum;
}

kernel void transpose(global float* out, global const float* in) {
    local float tile[32][32];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 1024 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1) * 1024 + get_global_id(0)] = tile[x][y];
}
"""
SPIRV = """
    OpCapability Addresses
    OpCapability Kernel
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %store "store"
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void %pointer
    %value = OpConstant %int 77
    %store = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %start = OpLabel
    OpStore %out %value
    OpReturn
    OpFunctionEnd
"""


def notes(explanation: str, line: int) -> str:
    """The rows that an explanation has for one source line."""
    return "".join(re.findall(rf"^ +{line} +\d+% .*\n(?: +- .*\n)*", explanation, re.MULTILINE))


def test_a_sound_file_passes_in_silence() -> None:
    result = weft("compile", MULTIPLY)
    assert (result.stdout, result.stderr) == ("", "")


def test_an_error_names_the_file_and_the_line() -> None:
    name = 'my "first" \\ kernel é.cl'
    Path(name).write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + FILL.encode())
    assert f"{name}:2:76: error: use of undeclared identifier 'STEP'" in weft("compile", name, status=1).stderr


def test_macros_headers_and_options_reach_the_compiler() -> None:
    for folder, header in (("own folder", "a.h"), ("other folder", "b.h")):
        Path(folder).mkdir()
        Path(folder, header).write_text(f"#define FROM_{header[0].upper()} 1\n")
    checks = "__OPENCL_C_VERSION__ == 300 && FROM_A && FROM_B && SUM == 3 && sizeof(TEXT) == 4"
    Path("own folder/k.cl").write_text(f'#include "a.h"\n#include <b.h>\n_Static_assert({checks}, "");\n')
    defined = ("-D", "SUM=(1 + 2)", '-DTEXT="a b"')
    weft("compile", *defined, "-I", "other folder", "own folder/k.cl", "--options=-cl-std=CL3.0")


def test_a_program_loads_the_binary() -> None:
    weft("compile", "-DSTEP=7", "-o", "fill.bin", "-", stdin=FILL)
    assert weft("run", "--", *program("loads_binary", "fill.bin")).stdout == "0 7 14\n"


def test_each_form_of_code_is_shown_and_nothing_is_left_behind() -> None:
    assert re.search(r"store <\d+ x i32>", weft("compile", "-DSTEP=7", "--emit", "ir", "-", stdin=FILL).stdout)
    assert "weft.run:" in weft("compile", "-DSTEP=7", "--emit", "asm", "-", stdin=FILL).stdout
    ptx = weft("compile", "--device", "sm_80", "--emit", "ptx", MULTIPLY).stdout
    assert ptx.count(".target sm_80") == 2
    assert "fma.rn.f32" in ptx
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


def test_inline_ptx_needs_a_gpu() -> None:
    source = 'kernel void k(global int* x) { asm("mov.u32 %0, %%laneid;" : "=r"(*x)); }'
    weft("compile", "--device", "sm_90", "-", stdin=source)
    weft("compile", "-", stdin=source, status=1)


def test_spirv_is_taken_too() -> None:
    Path("k.spvasm").write_text(SPIRV)
    run("spirv-as", "--target-env", "spv1.0", "k.spvasm", "-o", "k.spv")
    assert "store i32 77" in weft("compile", "--emit", "ir", "--global", "1", "k.spv", WEFT_TILE="1x1x1").stdout
    assert "no translator" in weft("compile", "k.spv", status=1, WEFT_SPIRV_TRANSLATOR="off").stderr


def test_explain_tells_a_good_access_from_a_bad_one() -> None:
    good = weft("compile", "--explain", "--kernel", "multiply", "--arg", "n=1024", MULTIPLY).stdout
    assert "1024 x 1024 work-items" in good
    assert re.search(r"A tile is \d+ lanes along dimension 0 by \d rows along dimension 1", good)
    assert "sum += a[row * n + k] * b[k * n + column];" in notes(good, 8)
    assert "reads a: one address for all lanes" in notes(good, 8)
    assert "reads b: consecutive; the rows share it" in notes(good, 8)
    assert "uniform loop" in notes(good, 7)
    assert re.search(r"cost most:\n +\d+%  line 8, reads", good)

    on_gpu = weft("compile", "--explain", "--device", "sm_90", "--arg", "n=1024", MULTIPLY).stdout
    assert "reads b: coalesced" in notes(on_gpu, 8)
    assert "reads b: neighbouring work-items are 4096 bytes apart" in notes(on_gpu, 16)


def test_explain_finds_gathers_divergence_and_atomics() -> None:
    Path("k.cl").write_text(MIXED)
    text = weft("compile", "--explain", "--kernel", "mixed", "k.cl", WEFT_TILE="8x1x1").stdout
    assert "not in a real launch: n" in text
    assert "reads in: no known pattern, so it is a gather" in notes(text, 3)
    assert "divergent loop" in notes(text, 4)
    assert "divergent branch" in notes(text, 6)
    assert "updates count atomically, at one address" in notes(text, 7)
    assert sum(map(int, re.findall(r"^ +\d* +(\d+)%  (?!line)", text, re.MULTILINE))) == pytest.approx(100, abs=4)


def test_explain_shows_regions_and_bank_conflicts() -> None:
    Path("k.cl").write_text(MIXED)
    words = ("compile", "--explain", "--kernel", "transpose", "--local", "32,32", "k.cl")
    first, second = weft(*words).stdout.split("Region 2.")
    assert "writes local memory: consecutive" in notes(first, 14)
    assert "reads local memory" in notes(second, 16)
    on_gpu = weft(*words, "--device", "sm_90").stdout
    assert "no conflict of banks" in notes(on_gpu, 14)
    assert "a 32-way conflict of banks" in notes(on_gpu, 16)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("absent.cl", "cannot read absent.cl: No such file"),
        (".", "Is a directory"),
        ("k.cl --kernel other", "no kernel named other, but has: mixed, transpose"),
        ("k.cl --options=-bogus", "unknown compile option '-bogus'"),
        ("k.cl --device tpu", "--device tpu is not"),
        ("k.cl --device sm_20", "from sm_50"),
        ("k.cl --emit ptx", "needs --device gpu"),
        ("k.cl --arg m=1", "no kernel has that argument"),
        ("k.cl --arg n=1.5", "whole number"),
        ("k.cl --arg n=4294967296", "whole number that fits"),
        ("k.cl --arg out=1", "not an integer"),
        ("k.cl --global 1,2,3,4", "three dimensions"),
        ("k.cl --local 4096,4096", "at most 4096"),
        ("k.cl -o absent/k.bin", "cannot write absent/k.bin"),
        ("k.cl -o ./k.cl", "would overwrite the input"),
    ],
)
def test_a_failure_names_its_cause(words: str, complaint: str) -> None:
    Path("k.cl").write_text(MIXED)
    assert complaint in weft("compile", *words.split(), status=1).stderr
    assert Path("k.cl").read_text() == MIXED


def test_a_failure_leaves_the_old_output() -> None:
    Path("old.bin").write_text("old")
    weft("compile", "-o", "old.bin", "-", stdin=FILL, status=1)
    assert Path("old.bin").read_text() == "old"
