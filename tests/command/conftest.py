import os
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def _bare_surroundings(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test works in a folder of its own, with spaces in its name, and with no driver registered."""
    for name in ("work here", "no vendors", "temporary files"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work here")
    for variable in [name for name in os.environ if name.startswith(("WEFT_", "OCL_ICD_"))]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path / "no vendors"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary files"))
    monkeypatch.setenv("PYOPENCL_NO_CACHE", "1")
