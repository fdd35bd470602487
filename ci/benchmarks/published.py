"""Installs the pinned packages that benchmarks try plangate on, and keeps them for the next run."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).parents[2]
CACHE = Path.home() / ".cache" / "plangate-benchmarks"


def source_of(requirement):
    """The folder that holds a package's own files, without its dependencies."""
    return _cached([requirement], "source", _install_alone)


def sdist_of(requirement):
    """The unpacked source distribution, which has the tests."""
    return next(_cached([requirement], "sdist", _unpack).glob("*/PKG-INFO")).parent


def environment_with(*requirements, plangate=True):
    """The bin folder of a virtual environment, with this checkout's plangate unless told not."""
    folder = _cached(requirements, "venv" if plangate else "bare", _install)
    if plangate:
        _uv("pip", "install", "--python", folder / "bin/python", "--editable", ROOT)
    return folder / "bin"


def _cached(requirements, kind, make):
    digest = hashlib.sha256(" ".join(requirements).encode()).hexdigest()[:8]
    folder = CACHE / f"{requirements[0].replace('==', '-')}-{kind}-{digest}"
    if not (whole := folder / ".whole").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder, requirements)
        whole.touch()
    return folder


def _install_alone(folder, requirements):
    version = ("--python-version", "3.13")  # it is only read, so it need not suit this Python
    _uv("pip", "install", "--no-deps", *version, "--target", folder, *requirements)


def _unpack(folder, requirements):
    name = requirements[0].partition("==")[0]
    download = ["download", "--quiet", "--no-deps", "--no-binary", name, "--dest", folder]
    subprocess.run([sys.executable, "-m", "pip", *download, *requirements], check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")


def _install(folder, requirements):
    _uv("venv", "--python", sys.executable, folder)
    _uv("pip", "install", "--compile-bytecode", "--python", folder / "bin/python", *requirements)


def _uv(*arguments):
    subprocess.run([find_uv_bin(), "--quiet", *arguments], check=True)
