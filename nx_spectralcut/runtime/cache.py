"""Machine code on disk, in a folder that is named after the package's whole source.

A kernel has subroutines and constants of other files compiled into it. numba's own cache looks
only at the kernel's file, and lies in the package's folder, where it outlasts an uninstall.
"""

import hashlib
import os
import pickle
import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from nx_spectralcut.runtime import numba_internals

# Each environment and each edit of the source has a folder, of a few MB. The latest used stay.
FOLDERS_KEPT = 8
_PACKAGE = Path(__file__).parents[1]
_DIGITS = 24


class KernelCache(numba_internals.NullCache):
    """A file for each signature, so processes that compile at once have no index to race for.

    A full disk or a damaged file costs a compilation, never an answer.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        code = function.__code__
        self.identity = function.__module__, code.co_name, code.co_firstlineno, code.co_code

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if _FOLDER:
                stored, code = pickle.loads(self._file(_FOLDER, signature, context).read_bytes())
                with suppress(OSError):
                    os.utime(_FOLDER)
                # Records of one name in two modules print alike.
                return numba_internals.load_code(code, context) if stored == signature else None
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            # Modules are imported late, so after an edit this process may hold some of each source.
            if _FOLDER and find_folder() == _FOLDER:
                _FOLDER.mkdir(parents=True, exist_ok=True)
                draft = _FOLDER / f"{secrets.token_hex(8)}.tmp"
                draft.write_bytes(numba_internals.dump_code(signature, compiled))
                draft.replace(self._file(_FOLDER, signature, compiled.target_context))
                _remove_unused(_FOLDER.parent)

    def _file(self, folder: Path, signature: Any, context: Any) -> Path:
        return folder / _digest(self.identity, str(signature), numba_internals.processor(context))


def find_folder() -> Path | None:
    """None without a home folder, and without source files, as in a frozen program."""
    root = numba_internals.cache_root("nx-spectralcut")
    with suppress(OSError):
        paths = sorted(filter(Path.is_file, _PACKAGE.rglob("*.py")))
        sources = [(path.relative_to(_PACKAGE).as_posix(), path.read_bytes()) for path in paths]
        if sources and root.is_absolute():
            return root / _digest(numba_internals.COMPILER, sources)
    return None


def _remove_unused(root: Path) -> None:
    folders = sorted(root.glob("[0-9a-f]" * _DIGITS), key=os.path.getmtime)
    for folder in folders[:-FOLDERS_KEPT]:
        shutil.rmtree(folder, ignore_errors=True)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:_DIGITS]


_FOLDER = find_folder()
