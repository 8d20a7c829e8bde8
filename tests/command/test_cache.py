from pathlib import Path

from commands import program, weft


def test_entries_are_counted_and_cleared_and_other_files_stay() -> None:
    folder = Path("my cache").resolve()
    assert "Entries  0\n" in weft("cache", WEFT_CACHE="my cache").stdout
    weft("run", "--", *program("everyday"), WEFT_CACHE="my cache", WEFT_TUNING="never")
    entries = len(list(folder.iterdir()))
    assert entries > 0
    (folder / "notes.weft").touch()

    shown = weft("cache", WEFT_CACHE="my cache", WEFT_CACHE_MB="7").stdout
    assert f"Folder   {folder}\nEntries  {entries}\n" in shown
    assert "of 7 MiB" in shown
    assert f"Removed {entries} entries" in weft("cache", "--clear", WEFT_CACHE="my cache").stdout
    assert list(folder.iterdir()) == [folder / "notes.weft"]


def test_a_cache_that_is_not_in_use_says_why() -> None:
    assert "is off" in weft("cache", WEFT_CACHE="off").stdout
    assert "Removed 0" in weft("cache", "--clear", WEFT_CACHE="off").stdout
    Path("open").mkdir()
    Path("open").chmod(0o777)
    assert "not in use" in weft("cache", WEFT_CACHE="open").stdout
