"""Files that are written whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
    """A folder whose files go to `path`, which is new or empty, only if the block succeeds."""
    # A folder that exists stays itself, with its mode, its owner and any shell that is in it.
    exists = (path := path.resolve()).exists()
    (draft := _draft_in(path if exists else path.parent)).mkdir()
    try:
        yield draft
        with ExitStack() as undo:
            for source in list(draft.iterdir()) if exists else [draft]:
                if (target := path / source.name if exists else path).exists():
                    raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
                undo.callback(source.rename(target).rename, source)
            undo.pop_all()
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _draft_in(folder: Path) -> Path:
    return folder / f".spectralcut-{secrets.token_hex(8)}.tmp"


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = _draft_in(path.parent)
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
