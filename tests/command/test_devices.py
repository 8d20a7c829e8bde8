import shutil
from pathlib import Path

from commands import BUILD, WEFT, run, weft


def row(name: str, **environment: str) -> str:
    lines = run(WEFT, "devices", status=0, stdin="", **environment).stdout.splitlines()
    return next(line[10:] for line in lines if line.startswith(name))


def test_the_cpu_and_the_library_are_listed() -> None:
    assert "3 compute units" in row("CPU", WEFT_THREADS="3")
    assert row("Driver").endswith(str((BUILD / "lib/libweft.so").resolve()))


def test_an_old_cuda_driver_is_named_as_the_cause() -> None:
    assert "too old" in row("GPU", LD_LIBRARY_PATH=str(BUILD / "tests/command/old-cuda"))


def test_a_missing_gpu_has_a_cause_and_a_remedy() -> None:
    text = row("GPU", CUDA_VISIBLE_DEVICES="")
    assert text.startswith("none: ")
    assert "Install it" in text or "CUDA_VISIBLE_DEVICES" in text


def test_a_missing_translator_has_a_cause() -> None:
    assert "WEFT_SPIRV_TRANSLATOR is off" in row("SPIR-V", WEFT_SPIRV_TRANSLATOR="off")
    assert "which is no program" in row("SPIR-V", WEFT_SPIRV_TRANSLATOR="/absent")


def test_registration_is_what_the_loader_says() -> None:
    assert row("Loader").startswith("not registered: programs see no platform, since OCL_ICD_VENDORS is")
    assert row("Loader", OCL_ICD_VENDORS=str(BUILD / "vendors")) == "registered: programs see Weft."


def test_another_copy_is_not_taken_for_this_one() -> None:
    shutil.copy(BUILD / "lib/libweft.so", ".")
    Path("weft.icd").write_text(f"{Path('libweft.so').resolve()}\n")
    assert "programs see another Weft" in row("Loader", OCL_ICD_VENDORS=str(Path.cwd()), LD_LIBRARY_PATH=".")
    Path("libweft.so").unlink()


def test_a_link_to_the_command_finds_the_library() -> None:
    Path("link").symlink_to(WEFT)
    assert run("./link", "devices").stdout == weft("devices").stdout


def test_a_command_without_its_library_says_so() -> None:
    shutil.copy(WEFT, ".")
    assert "cannot load the driver" in run("./weft", "devices", status=1).stderr
