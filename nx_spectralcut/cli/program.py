"""Running a command, and ending every failure with one line and a status."""

import io
import os
import re
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress

from nx_spectralcut.cli.arguments import parse_arguments
from nx_spectralcut.cli.conflicts import input_paths

# What a shell reports for a process ended by SIGINT and by SIGPIPE.
_INTERRUPTED, _BROKEN_PIPE = 130, 141
# A missing extra should not cost a whole computation, so each is tried first, by this module.
_MODULES = {"plot": "matplotlib", "pandas": "pandas"}

# The library's messages name Python's arguments and functions.
_IN_COMMAND_TERMS = {
    r"\bweight=None": "--unweighted",
    r"\b(header|bipartite)=True": r"--\1",
    r"\b(header|bipartite)=False": r"--no-\1",
    r"\bcolumns=\(('[^']*'|\w+), ('[^']*'|\w+)\)": r"--columns \1 \2",
    r"\b(weight|format|delimiter|encoding|network)=": r"--\1 ",
    r"\b(k|min|max)_(min|max|size)\b(?!\.)": r"--\1-\2",
    r": weights must\b": ": --source-weights must",
    r"\bnode_weight\b": "--node-weight",
    r"\bbound='(\w+)'": r"--bound \1",
    r"\bspectral_communities\b": "--method communities",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the ``spectralcut`` command with `argv`, and return its exit status."""
    try:
        with _exiting_on_signals():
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


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind the stack, as Ctrl-C does, so that no draft is left."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # Only the main thread may set a handler, and what nohup or a host program has set stays.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [each for each in numbers if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _run(options: Namespace) -> int:
    import networkx as nx

    from nx_spectralcut.cli import commands
    from nx_spectralcut.cli.results import as_json
    from nx_spectralcut.runtime.extras import import_extra
    from nx_spectralcut.runtime.threads import limit_threads

    for name, (_, extra) in options.destinations.items():
        if extra and getattr(options, name):
            import_extra(_MODULES[extra], extra)
    try:
        threads = nullcontext() if options.threads is None else limit_threads(options.threads)
        with threads, warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            result = getattr(commands, options.command.replace("-", "_"))(options)
        _print(as_json(result.facts) if options.json else result.output)
    except (nx.NetworkXException, UnicodeEncodeError) as error:
        paths = input_paths(options)
        is_named = str(error).startswith(tuple(f"{path}: " for path in paths))
        _tell(f"error: {error}" if is_named else f"error: {paths[0]}: {error}")
        return 1
    sys.stderr.write("" if options.quiet else result.summary)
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
