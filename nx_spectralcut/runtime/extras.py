"""Imports of optional dependencies."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    """Import `module`, or say which extra of this package installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is needed for this: pip install 'nx-spectralcut[{extra}]'",
            name=error.name,
        ) from error
