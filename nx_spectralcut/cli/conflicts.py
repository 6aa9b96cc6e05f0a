"""Arguments that do not go together, found before any work is done.

Defaults that depend on other arguments are filled in on the way.
"""

import os
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

CUT_METHODS = ("multilevel", "meila-shi", "ng-jordan-weiss", "yu-shi", "qr", "shi-malik")
_CONSTRAINTS = ("fixed", "min_size", "max_size")
BALANCE = ("node_weight", "imbalance", "shares")
# The keyword arguments that each method's function takes from the command line.
METHOD_OPTIONS = {
    "communities": ("resolution", "effort", "initial", "regularization", *_CONSTRAINTS),
    "spectral-rounding": ("scheme", "refine"),
    **dict.fromkeys(CUT_METHODS, ("effort", "refine", *_CONSTRAINTS, *BALANCE)),
}
GRAPH_SUFFIXES = (".graphml", ".gexf")
_NOT_FOR_DASK = (
    "initial fixed min_size max_size regularization plot community_table node_table memberships "
    "format header delimiter encoding network node_weight imbalance shares"
)


def conflicts(options: Namespace) -> Iterator[str]:
    if options.command == "partition":
        yield from _with_method(options)
    if options.source_weights and not (options.layers or options.features):
        yield "--source-weights needs several files, or --features"
    if (
        options.command == "track"
        and options.time is None
        and (options.every or not options.layers)
    ):
        options.time = "time"
    if is_for_dask(options):
        yield from _with_dask(options)
    if options.command == "segment" and not options.output:
        options.output = Path(f"{options.file.stem}-{options.k}-segments.png")
        if os.path.lexists(options.output):
            yield f"{options.output} exists; give -o {options.output} to replace it"
    yield from _among_files(options)


def is_for_dask(options: Namespace) -> bool:
    if options.command != "partition":
        return False
    is_one_folder = options.file.is_dir() and not (options.layers or options.features)
    return bool(is_one_folder or options.scheduler or options.workers is not None)


def is_balanced(options: Namespace) -> bool:
    return any(getattr(options, name) is not None for name in BALANCE)


def input_paths(options: Namespace) -> list[Path]:
    given = (value for name, value in vars(options).items() if name not in options.destinations)
    paths = [value for value in given if isinstance(value, Path)]
    return [*paths[:1], *options.layers, *paths[1:]]


def _flag(name: str) -> str:
    return "--no-refine" if name == "refine" else f"--{name.replace('_', '-')}"


def _with_method(options: Namespace) -> Iterator[str]:
    options.method = options.method or ("multilevel" if is_balanced(options) else "communities")
    if options.k is None and options.shares:
        options.k = len(options.shares)
    if options.k is not None and options.resolution is not None:
        yield "give -k or --resolution, not both"
    if options.k is None and options.method != "communities":
        yield f"--method {options.method} needs -k"
    for name in sorted(set().union(*METHOD_OPTIONS.values())):
        if getattr(options, name) is not None and name not in METHOD_OPTIONS[options.method]:
            yield f"{_flag(name)} does not apply to --method {options.method}"


def _with_dask(options: Namespace) -> Iterator[str]:
    if options.workers is not None and options.workers < 1:
        yield "--workers must be at least 1"
    for name in _NOT_FOR_DASK.split():
        if getattr(options, name) is not None:
            yield f"{_flag(name)} does not apply to a folder of Parquet files"
    if options.layers or options.features:
        yield "layers and features do not run on Dask"
    if options.bipartite:
        yield "--bipartite does not apply to a folder of Parquet files"
    if options.method in CUT_METHODS[1:]:
        yield f"--method {options.method} does not apply to a folder of Parquet files"
    if (output := options.output) and output.suffix.lower() not in ("", ".csv"):
        yield f"--output {output} must be a folder or end in .csv"
    is_folder = output and not output.suffix
    if is_folder and output.exists() and (not output.is_dir() or any(output.iterdir())):
        yield f"--output {output} exists, and is not an empty folder"


def _among_files(options: Namespace) -> Iterator[str]:
    """Why a result could not be saved, or would harm something else."""
    inputs = [path for path in input_paths(options) if path.exists()]
    written = set()
    for name, (suffixes, _) in options.destinations.items():
        if (path := getattr(options, name)) is None:
            continue
        given, real = f"{_flag(name)} {path}", Path(os.path.realpath(path))
        if path.exists() and any(map(path.samefile, inputs)):
            yield f"{given} would overwrite the input"
        if any(folder.exists() and any(map(folder.samefile, inputs)) for folder in real.parents):
            yield f"{given} is inside the input, and would be read as a part of it"
        # On macOS and Windows, letter case does not tell files apart.
        if str(real).casefold() in written:
            yield f"{given} would overwrite another result"
        written.add(str(real).casefold())
        if path.is_dir() and not (is_for_dask(options) and not path.suffix):
            yield f"{given} is a folder"
        if path.suffix.lower() not in suffixes:
            yield f"{given} must end in one of {', '.join(filter(None, suffixes))}"
        if not path.parent.is_dir():
            yield f"{given}: there is no folder {path.parent}"
        if real.is_symlink():
            yield f"{given} is a link that leads to itself"
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            yield f"{given} is not writable"
