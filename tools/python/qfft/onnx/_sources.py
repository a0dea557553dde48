"""The files that a model is read from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import Message

from qfft.onnx._graph import Source


def find_files(source: Source) -> Iterator[Path]:
    """The file of a model that is known to load, and those of its external data."""
    model, folders = source, {Path()}
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        # A pipe cannot be read again.
        if not path.is_file():
            return
        yield path
        model = onnx.load(path, format="protobuf", load_external_data=False)
        folders = {path.parent, path.resolve().parent}
    yield from {folder / location for location in _find_locations(model) for folder in folders}


def _find_locations(message: Any) -> Iterator[str]:
    if isinstance(message, onnx.TensorProto):
        yield from (entry.value for entry in message.external_data if entry.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if isinstance(value, Message) else value:
                yield from _find_locations(part)
