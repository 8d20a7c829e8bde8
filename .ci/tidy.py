"""Runs clang-tidy on every source file of a build: tidy.py BUILD_FOLDER.

Most of clang-tidy's time goes to the headers that all files share, so the files of a folder are checked joined. Where
that fails, as it also does if two of them use one local name, each is checked alone, and that decides.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]

Flags = tuple[str, ...]


def batches(build: Path) -> list[tuple[Flags, list[Path]]]:
    """The files that share a target, a folder and flags; the longest list first."""
    found: defaultdict[tuple[Flags, Path], list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(build):
            words = shlex.split(entry["command"])
            output = words.index("-o")
            found[tuple(words[1:output]), Path(words[output + 1]).parent].append(source)
    return sorted(((flags, files) for (flags, _), files in found.items()), key=lambda batch: -len(batch[1]))


def passes_joined(flags: Flags, files: list[Path]) -> bool:
    # Not by #include, since some checks look at the main file alone. The build reports the compiler's own warnings.
    with tempfile.NamedTemporaryFile(suffix=files[0].suffix) as joined:
        Path(joined.name).write_bytes(b"".join(file.read_bytes() for file in files))
        command = [*TIDY, "--checks=-readability-duplicate-include", joined.name, "--", *flags, "-w"]
        command += [f"-iquote{files[0].parent}", f"--embed-dir={files[0].parent}"]
        return subprocess.run(command, capture_output=True).returncode == 0


def passes(flags: Flags, files: list[Path]) -> bool:
    if len(files) > 1:
        if passes_joined(flags, files):
            return True
        print(f"Checking {files[0].parent} file by file", flush=True)
    statuses = [subprocess.run([*TIDY, file, "--", *flags]).returncode for file in files]
    return not any(statuses)


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda batch: passes(*batch), batches(Path(sys.argv[1]).resolve())))
    sys.exit(0 if all(results) else 1)
