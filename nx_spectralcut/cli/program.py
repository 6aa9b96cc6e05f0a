"""Running a command, and ending every failure with one line and a status."""

import io
import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from nx_spectralcut.cli.arguments import parse_arguments

# What a shell reports for a process ended by SIGINT and by SIGPIPE.
_INTERRUPTED, _BROKEN_PIPE = 130, 141

# The library's messages name Python's arguments and functions.
_IN_COMMAND_TERMS = {
    r"\bweight=None": "--unweighted",
    r"\bheader=True": "--header",
    r"\bheader=False": "--no-header",
    r"\bcolumns=\(SOURCE, TARGET\)": "--columns SOURCE TARGET",
    r"\b(weight|format|delimiter)=": r"--\1 ",
    r"\b(k|min|max)_(min|max|size)\b(?!\.)": r"--\1-\2",
    r"\bspectral_communities\b": "--method communities",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``spectralcut`` command with `argv`, and return its exit status."""
    try:
        return _run(parse_arguments(argv))
    except KeyboardInterrupt:
        _tell("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        return _BROKEN_PIPE
    except OSError as error:
        _tell(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except MemoryError:
        _tell("error: there is not enough memory")
    except ModuleNotFoundError as error:
        _tell(f"error: {error}")
    return 1


def _run(options: Namespace) -> int:
    import networkx as nx

    from nx_spectralcut.cli.commands import COMMANDS
    from nx_spectralcut.runtime.threads import limit_threads

    try:
        threads = nullcontext() if options.threads is None else limit_threads(options.threads)
        with threads, warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            output, summary = COMMANDS[options.command](options)
    except nx.NetworkXException as error:
        _tell(f"error: {error}")
        return 1
    _print(output)
    sys.stderr.write(summary)
    return 0


def _print(text: str) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The same bytes as -o writes, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would print a traceback for that.
        with suppress(OSError), open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())
        raise OSError(error.errno, error.strerror, "standard output") from error


def _tell(message: str) -> None:
    for pattern, replacement in _IN_COMMAND_TERMS.items():
        message = re.sub(pattern, replacement, message)
    print("spectralcut:", " ".join(message.splitlines()), file=sys.stderr)
