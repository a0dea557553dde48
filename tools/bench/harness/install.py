"""Fetches and builds things into the user's cache, once."""

import fcntl
import importlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qfft"
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


class InstallError(Exception):
    """Something could not be fetched or built."""


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Runs a command quietly and returns its output; a failure carries the output's end."""
    try:
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    except FileNotFoundError:
        raise InstallError(f"{command[0]} is not installed") from None
    if done.returncode != 0:
        tail = "\n".join((done.stdout + done.stderr).splitlines()[-20:])
        raise InstallError(f"`{' '.join(map(str, command))}` failed:\n{tail}")
    return done.stdout


def cached(name: str, description: str, fill: Callable[[Path], object]) -> Path:
    """The cache directory `name`, which `fill` populates unless an earlier run finished it."""
    directory = CACHE / name
    stamp = directory / ".complete"
    directory.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{directory}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            print(f"Installing {description} into {directory}", file=sys.stderr, flush=True)
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            fill(directory)
            stamp.touch()
    return directory


def wheels(*requirements: str, dependencies: bool = True) -> Path:
    """Installs PyPI packages under a prefix of their own."""
    flags = ["--only-binary=:all:", "--ignore-installed", *([] if dependencies else ["--no-deps"])]
    return cached(
        f"{requirements[0].replace('==', '-')}-{sys.implementation.cache_tag}",
        f"{' and '.join(requirements)} from PyPI",
        lambda directory: run(*PIP, "install", "--prefix", directory, *flags, *requirements),
    )


def import_from(prefix: Path, module: str) -> ModuleType:
    """Imports a module that `wheels` installed; the environment's own packages come first."""
    packages = sysconfig.get_path("platlib", "posix_prefix", {"platbase": str(prefix)})
    if packages not in sys.path:
        sys.path.append(packages)
    return importlib.import_module(module)


def _unpack(archive: Path, directory: Path) -> None:
    run("tar", "--extract", "--strip-components=1", "--file", archive, cwd=directory)


def pypi_source(package: str, version: str) -> Path:
    """The unpacked source distribution of a PyPI package."""

    def fill(directory: Path) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            flags = ["--no-deps", f"--no-binary={package}", f"--dest={temporary}"]
            run(*PIP, "download", *flags, f"{package}=={version}")
            _unpack(next(Path(temporary).glob("*.tar.gz")), directory)

    return cached(f"{package}-{version}-source", f"the source of {package} from PyPI", fill)


def _debian_source_list() -> str:
    """A deb-src line for each Debian archive that this machine takes binaries from."""
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    lines = run("apt-get", "indextargets", "--format", line, "Origin: Debian").splitlines()
    if not lines:
        raise InstallError("apt knows no Debian archive; run `apt-get update` first")
    return "\n".join(sorted(set(lines))) + "\n"


def debian_source(package: str) -> Path:
    """The upstream tree of a Debian source package. The system's apt state is not touched."""

    def fill(directory: Path) -> None:
        with tempfile.TemporaryDirectory() as temporary:
            state = Path(temporary)
            for name in ("lists/partial", "cache", "parts"):
                (state / name).mkdir(parents=True)
            (state / "sources.list").write_text(_debian_source_list())
            apt = [
                "apt-get",
                f"-oDir::Etc::SourceList={state}/sources.list",
                f"-oDir::Etc::SourceParts={state}/parts",
                f"-oDir::State::Lists={state}/lists",
                f"-oDir::Cache={state}/cache",
            ]
            # The system's hooks would refresh the system's caches.
            (state / "apt.conf").write_text("#clear APT::Update;\n")
            run(*apt, f"--config-file={state}/apt.conf", "update")
            run(*apt, "source", "--download-only", package, cwd=state)
            _unpack(next(state.glob("*.orig.tar.*z")), directory)

    return cached(f"{package}-source", f"Debian's source package {package}", fill)
