"""Outside programs that tests need: the one on PATH, else one that is installed on first use."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import platformdirs
from filelock import FileLock

from placeguard.errors import PlaceguardError
from placeguard.local import conda
from tests.conftest import unavailable


def prometheus():
    return shutil.which("prometheus") or _from_debian("prometheus", package="prometheus")


def promtool():
    """conda-forge's Prometheus comes without it."""
    return shutil.which("promtool") or _from_debian("promtool", package="prometheus")


def docker_compose():
    """Never the one on PATH, which may be the retired version 1."""
    return _from_conda("docker-compose")


def kustomize():
    return shutil.which("kustomize") or _from_conda("kustomize")


def chromium():
    """It needs many system libraries, and only in CI may a test change the system's packages."""
    with FileLock(_cache() / "chromium.lock"):
        if found := shutil.which("chromium") or shutil.which("chromium-browser"):
            return found
        if os.environ.get("CI") != "true":
            unavailable("Chromium is not on PATH; install your system's chromium package")
        quick = ["--no-install-recommends", "-oDPkg::Options::=--force-unsafe-io"]
        try:
            _run("apt-get", "update")
            _run("apt-get", "install", "--yes", "-oDPkg::Lock::Timeout=120", *quick, "chromium")
        except OSError as error:
            unavailable(f"cannot install chromium: {error}")
    return shutil.which("chromium")


def _cache():
    return platformdirs.user_cache_path("placeguard", ensure_exists=True)


def _from_conda(program):
    try:
        return str(conda.install(program) / program)
    except PlaceguardError as error:
        unavailable(str(error))


def _from_debian(program, package):
    prefix = _cache() / package
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "installed").exists():
            try:
                _unpack(package, prefix)
            except OSError as error:
                unavailable(f"{program} is not on PATH, and Debian's cannot be fetched: {error}")
            (prefix / "installed").touch()
    return str(prefix / "usr" / "bin" / program)


def _unpack(package, prefix):
    """With package lists of its own this needs no root, and it starts no service."""
    with tempfile.TemporaryDirectory() as work:
        Path(work, "lists", "partial").mkdir(parents=True)
        apt_get = ["apt-get", f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}"]
        _run(*apt_get, "update")
        _run(*apt_get, "download", package, cwd=work)
        _run("dpkg-deb", "--extract", *Path(work).glob("*.deb"), prefix)


def _run(*command, cwd=None):
    env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    if result.returncode:
        raise OSError(f"{command[0]} failed: {result.stderr[-500:]}")
