"""Files that are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block succeeds."""
    try:
        # A pipe or a device cannot be replaced, and nor may a file that a shell has opened.
        is_open = str(path).startswith(("/dev/std", "/dev/fd/"))
        is_special = is_open or (path.exists() and not path.is_file())
        with path.open("ab") if is_special else _replacing(path.resolve()) as stream:
            yield stream
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A new folder that becomes `path` only if the block succeeds. No file is ever replaced."""
    (draft := _draft_beside(path := path.resolve())).mkdir()
    try:
        yield draft
        with suppress(FileNotFoundError):
            path.rmdir()
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".spectralcut-{secrets.token_hex(8)}.tmp")


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = _draft_beside(path)
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
