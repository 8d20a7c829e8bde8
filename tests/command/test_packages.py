import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from commands import BUILD, SOURCE, run

EXAMPLE = BUILD / "bin/example-mandelbrot"


@pytest.fixture(autouse=True)
def _tidy(tmp_path: Path) -> Iterator[None]:
    """pytest would keep these copies of the library."""
    yield
    shutil.rmtree(tmp_path)


def test_an_installation_stays_under_its_prefix() -> None:
    prefix = Path.cwd() / "my prefix"
    run("cmake", "--install", BUILD, "--prefix", "my prefix")
    assert all(line.startswith(str(prefix)) for line in (BUILD / "install_manifest.txt").read_text().splitlines())
    vendors = str(prefix / "etc/OpenCL/vendors")
    assert "Loader    registered" in run(prefix / "bin/weft", "devices", OCL_ICD_VENDORS=vendors).stdout
    assert (prefix / "share/man/man1/weft.1").exists()


@pytest.mark.parametrize(("prefix", "vendors"), [("/usr/local", "etc"), ("/opt/weft", "opt/weft/etc")])
def test_a_staged_installation_names_the_final_place(prefix: str, vendors: str) -> None:
    run("cmake", "--install", BUILD, "--prefix", prefix, DESTDIR=str(Path.cwd()))
    library = Path(vendors, "OpenCL/vendors/weft.icd").read_text().strip()
    assert library.startswith(f"{prefix}/lib")
    assert Path(f".{library}").exists()


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="packages are made on Debian")
def test_both_packages_hold_a_working_driver() -> None:
    tarball, deb = sorted(run(SOURCE / "packaging/make", BUILD, "out", "0").stdout.splitlines())

    run("tar", "--extract", "--file", tarball, "--one-top-level=moved here", "--strip-components=1")
    assert str(Path.cwd() / "moved here/lib") in run("moved here/bin/weft", "devices").stdout
    assert "Drew" in run("moved here/bin/weft", "run", "--", EXAMPLE).stdout
    assert not Path("moved here/etc").exists()
    assert not Path("moved here/lib/weft/libOpenCL.so.1").is_symlink()

    assert run("dpkg-deb", "--field", deb, "Provides").stdout == "opencl-icd\n"
    needed = {package.split()[0] for package in run("dpkg-deb", "--field", deb, "Depends").stdout.split(",")}
    assert needed == {"libc6", "libzstd1", "zlib1g", "ocl-icd-libopencl1"}
    files = [line.split()[-1] for line in run("dpkg-deb", "--contents", deb).stdout.splitlines()]
    assert {"./etc/OpenCL/vendors/weft.icd", "./usr/lib/libweft.so", "./usr/bin/weft"} < set(files)
