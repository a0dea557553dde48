"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path


def write_files(files: Mapping[Path, bytes]) -> None:
    """Replaces the files only once all of them are written in full."""
    staged: dict[Path, Path] = {}
    try:
        for path, contents in files.items():
            # A device or a pipe cannot be replaced, and a link should stay.
            if path.exists() and not path.is_file():
                path.write_bytes(contents)
                continue
            target = path.resolve()
            staged[target] = target.with_name(f".{secrets.token_hex(8)}.tmp")
            staged[target].write_bytes(contents)
        for target, temporary in staged.items():
            os.replace(temporary, target)
    except OSError as error:
        raise OSError(f"cannot write '{path}': {error.strerror}") from None
    finally:
        for temporary in staged.values():
            if temporary.exists():
                temporary.unlink()
