"""Warnings that point at the user's own line."""

import sys
import warnings


def warn_caller(message: str, category: type[Warning]) -> None:
    """Warn from the first frame past this package and NetworkX's dispatcher."""
    level, frame = 2, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("nx_spectralcut.", "networkx.")
    ):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)
