import re
from pathlib import Path

import pytest
from commands import BUILD, SOURCE, weft

COMMANDS = ("devices", "run", "compile", "profile", "cache")


def test_the_version_is_the_newest_in_the_changelog() -> None:
    newest = re.findall(r"^## (\S+)", (SOURCE / "CHANGELOG.md").read_text(), re.MULTILINE)[0]
    assert weft("--version").stdout == f"weft {newest}\n"


@pytest.mark.parametrize("page", [BUILD / "weft.1", SOURCE / "docs/command.md"], ids=["man", "docs"])
def test_the_manual_has_every_option(page: Path) -> None:
    text = page.read_text().replace("\\-", "-")
    for command in COMMANDS:
        assert f"weft {command}" in text
        for option in re.findall(r"--[a-z]+", weft(command, "--help").stdout):
            assert option in text


def test_every_setting_is_in_the_help_and_the_manual() -> None:
    settings = re.findall(r'"(WEFT_\w+)"', (SOURCE / "src/support/settings.def").read_text())
    assert "WEFT_LOG" in settings
    help_text = weft("--help").stdout
    for setting in settings:
        assert f"  {setting} " in help_text
        assert f".TP\n.B {setting}\n" in (BUILD / "weft.1").read_text()
        assert f"`{setting}`" in (SOURCE / "docs/settings.md").read_text()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "Usage"),
        ("bogus", "bogus"),
        ("run", "PROGRAM"),
        ("run --", "PROGRAM"),
        ("run --chek -- true", "--chek"),
        ("compile", "FILE"),
        ("compile --emit elf a.cl", "elf"),
        ("compile --emit ir --explain a.cl", "excludes"),
        ("compile --global 0 a.cl", "--global"),
        ("compile --global -5 a.cl", "--global"),
        ("cache now", "now"),
    ],
)
def test_bad_usage_is_named(words: str, complaint: str) -> None:
    result = weft(*words.split(), status=2)
    assert complaint in result.stderr
    assert result.stdout == ""
