"""Machine code on disk, shared among processes.

An entry is renamed into place, so readers need no lock, and carries a checksum, so a damaged one
is a miss. A cache that cannot be used only costs time.
"""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from qfft import _native
from qfft._files import write_files

_MOST_BYTES = 1 << 30
_CHECKSUM_BYTES = 32


def fetch(key: bytes, make: Callable[[], bytes]) -> bytes:
    """What an earlier `make` gave for `key`, with this compiler on this CPU, or else a new one."""
    folder = _find_folder()
    if folder is None:
        return make()
    name = hashlib.sha256(_identity() + key).hexdigest()
    path = folder / f"{name}.kernel"
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:_CHECKSUM_BYTES] == _checksum(name, stored[_CHECKSUM_BYTES:]):
            with contextlib.suppress(OSError):
                os.utime(path)
            return stored[_CHECKSUM_BYTES:]
    contents = make()
    with contextlib.suppress(OSError):
        write_files({path: _checksum(name, contents) + contents})
        _evict(folder)
    return contents


def _checksum(name: str, contents: bytes) -> bytes:
    return hashlib.sha256(name.encode() + contents).digest()


def _find_folder() -> Path | None:
    try:
        chosen = os.environ.get("QFFT_CACHE_DIR")
        if chosen is None:
            base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
            chosen = os.path.join(base, "qfft", "kernels")
        if not chosen:
            return None
        os.makedirs(chosen, mode=0o700, exist_ok=True)
        status = os.stat(chosen)
    except (OSError, RuntimeError):
        return None
    # Whoever can write an entry can run code in this process.
    is_trusted = status.st_uid in (0, os.geteuid()) and not status.st_mode & 0o002
    return Path(chosen) if is_trusted else None


@functools.cache
def _identity() -> bytes:
    # The first page holds the build ID, which is the linker's hash of the whole file.
    with open(_native.__file__, "rb") as compiler:
        return compiler.read(4096) + _native.describe_host().encode()


def _evict(folder: Path) -> None:
    """Drops the least recently used entries beyond the limit."""
    entries = [(path.stat(), path) for path in folder.glob("*.kernel")]
    total = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
        total += status.st_size
        if total > _MOST_BYTES:
            path.unlink(missing_ok=True)
