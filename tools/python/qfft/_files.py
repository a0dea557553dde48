"""Files that appear whole or not at all, and never in place of an input."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raises `ValueError` if an output is one of the inputs, by whatever name or link."""
    existing = [path for path in outputs if os.path.isfile(path)]
    for source in filter(os.path.isfile, inputs if existing else ()):
        for output in existing:
            if output.samefile(source):
                raise ValueError(f"writing '{output}' would replace '{source}', which is an input")


def write_files(files: Mapping[Path, bytes]) -> None:
    """Replaces the files only once all of them are written in full. Each keeps its mode."""
    staged: dict[Path, tuple[Path, Path]] = {}
    try:
        for path, contents in files.items():
            old = None
            with contextlib.suppress(FileNotFoundError):
                old = path.stat()
            # A device or a pipe cannot be replaced, and a link should stay.
            if old and not stat.S_ISREG(old.st_mode):
                path.write_bytes(contents)
                continue
            target = path.resolve()
            temporary = target.with_name(f".{secrets.token_hex(8)}.tmp")
            temporary.touch(0o600 if old else 0o666, exist_ok=False)
            staged[path] = temporary, target
            temporary.write_bytes(contents)
            if old:
                _copy_permissions(old, temporary)
        for path in staged:
            os.replace(*staged[path])
    except OSError as error:
        raise OSError(f"cannot write '{path}': {error.strerror}") from None
    finally:
        for temporary, _ in staged.values():
            temporary.unlink(missing_ok=True)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    # Only root may give a file away, and some file systems have no owners.
    with contextlib.suppress(OSError):
        os.chown(path, -1, old.st_gid)
        os.chown(path, old.st_uid, -1)
    path.chmod(stat.S_IMODE(old.st_mode))
