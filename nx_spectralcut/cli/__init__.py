"""The ``spectralcut`` command. Nothing heavy is imported before the arguments are read."""

from nx_spectralcut.cli.program import main

__all__ = ["main"]
