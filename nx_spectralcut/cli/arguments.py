"""The command line's grammar."""

import argparse
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from nx_spectralcut import __version__
from nx_spectralcut.cli import segment

CUT_METHODS = ("multilevel", "meila-shi", "ng-jordan-weiss", "yu-shi", "qr", "shi-malik")
# The keyword arguments that each method's function takes from the command line.
METHOD_OPTIONS = {
    "communities": (
        "resolution",
        "effort",
        "initial",
        "fixed",
        "min_size",
        "max_size",
        "regularization",
    ),
    "spectral-rounding": ("scheme", "refine"),
    **dict.fromkeys(CUT_METHODS, ("effort", "refine", "fixed", "min_size", "max_size")),
}
GRAPH_SUFFIXES = (".graphml", ".gexf")
# Each option that names a file to write: its extensions, and the module and extra that it needs.
# A name with no extension, such as /dev/stdout, gets CSV.
DESTINATIONS = {
    "output": (("", ".csv", *GRAPH_SUFFIXES), None),
    "community_table": (("", ".csv"), ("pandas", "pandas")),
    "node_table": (("", ".csv"), ("pandas", "pandas")),
    "plot": ((".png", ".pdf", ".svg"), ("matplotlib", "plot")),
    "memberships": (("", ".csv"), None),
    "table": (("", ".csv"), None),
    "segments": (segment.SUFFIXES, None),
}
_NOT_FOR_DASK = (
    "initial fixed min_size max_size regularization plot community_table node_table memberships "
    "format header delimiter bipartite encoding network"
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"spectralcut: error: {message} (see {self.prog} --help)\n")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="spectralcut", description="Communities and normalized cuts of a graph.")
    parser.add_argument("--version", action="version", version=f"spectralcut {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    subparsers = {}
    for name, (summary, add_options) in COMMANDS.items():
        subparsers[name] = command = commands.add_parser(name, help=summary, description=summary)
        add_options(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.add_argument("--threads", type=int, metavar="N", help="use at most N threads")
    options = parser.parse_args(argv)
    if (
        problem := _method_problem(options)
        or _dask_problem(options)
        or _destination_problem(options)
    ):
        subparsers[options.command].error(problem)
    return options


def _partition(parser: argparse.ArgumentParser) -> None:
    _graph_file(parser)
    add = parser.add_argument
    add("-k", type=int, help="the number of parts (default: chosen, for communities only)")
    add(
        "--method",
        choices=METHOD_OPTIONS,
        default="communities",
        metavar="METHOD",
        help="communities (the default), or for the lowest normalized cut: "
        + ", ".join([*CUT_METHODS, "spectral-rounding"]),
    )
    _effort(parser)
    add("--resolution", type=float, metavar="R", help="in place of -k: higher gives more parts")
    add("--initial", type=Path, metavar="LABELS", help="an earlier partition to continue")
    add("--scheme", help="the reweighting scheme of spectral-rounding")
    add("--no-refine", dest="refine", action="store_false", default=None, help="skip local moves")
    add("--regularization", type=float, metavar="R", help="as in spectral_communities")
    add("--min-size", type=int, metavar="N", help="the fewest nodes in a part")
    add("--max-size", type=int, metavar="N", help="the most nodes in a part")
    add("--fixed", type=Path, metavar="LABELS", help="a table of nodes whose part is known")
    _results(parser, "the partition", "the graph, coloured by community")
    on_dask = parser.add_argument_group("if FILE is a folder of Parquet files, which Dask reads")
    add = on_dask.add_mutually_exclusive_group().add_argument
    add("--scheduler", metavar="ADDRESS", help="run on this cluster")
    add("--workers", type=int, metavar="N", help="start N worker processes on this machine")


def _score(parser: argparse.ArgumentParser) -> None:
    _graph_file(parser)
    add = parser.add_argument
    add("parts", type=Path, metavar="PARTS", help="a table of each node and its part")
    add("--truth", type=Path, metavar="LABELS", help="a table of known labels to compare with")
    bounds = parser.add_mutually_exclusive_group()
    bounds.add_argument(
        "--bound",
        choices=("spectral", "routed"),
        default="spectral",
        help="routed is slower, and far stronger on meshes and roads",
    )
    bounds.add_argument(
        "--no-bound",
        dest="bound",
        action="store_const",
        const=None,
        help="skip what needs eigenvectors",
    )
    _tables(parser)


def _select_k(parser: argparse.ArgumentParser) -> None:
    _graph_file(parser)
    add = parser.add_argument
    add(
        "--k-min",
        type=int,
        metavar="K",
        help="the fewest parts to try (default: 1, or 2 with the paper's criteria)",
    )
    add("--k-max", type=int, metavar="K", help="the most parts to try (default: 12)")
    add("--criterion", help="the column of the table that decides (default: separation)")
    _results(parser, "the chosen partition", "each criterion against k")


def _hierarchy(parser: argparse.ArgumentParser) -> None:
    _graph_file(parser)
    _effort(parser)
    _table_output(parser, "each node's community at every level")
    parser.add_argument(
        "--plot", type=Path, metavar="IMAGE", help="draw the levels, as .png, .pdf or .svg"
    )
    _seed_and_quiet(parser)


def _local(parser: argparse.ArgumentParser) -> None:
    _graph_file(parser)
    parser.add_argument("nodes", nargs="+", metavar="NODE", help="the nodes to start from")
    _table_output(parser, "the community's nodes")
    _seed_and_quiet(parser)


def _compare(parser: argparse.ArgumentParser) -> None:
    for name in "a", "b":
        parser.add_argument(
            name, type=Path, metavar=name.upper(), help="a table of nodes and their parts"
        )
    parser.add_argument("--encoding", metavar="NAME", help="of the text (default: utf-8)")


# Each runs the function of its name in `commands`.
COMMANDS = {
    "partition": ("find communities or a low cut, and print each node's part", _partition),
    "score": ("measure a partition, and compare it with known labels", _score),
    "select-k": ("compare numbers of parts, and choose one", _select_k),
    "hierarchy": ("find communities at every scale, and print a column for each", _hierarchy),
    "local": ("find the community around some nodes", _local),
    "compare": ("score how far two partitions agree, and match their parts", _compare),
    "segment": (segment.SUMMARY, segment.add_options),
}


def _results(parser: argparse.ArgumentParser, saved: str, drawn: str) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="OUT", help=f"save {saved} as .csv, .graphml or .gexf")
    add("--plot", type=Path, metavar="IMAGE", help=f"draw {drawn}, as .png, .pdf or .svg")
    _tables(parser)
    _seed_and_quiet(parser)


def _effort(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--effort", choices=("fast", "default", "thorough"), help="how long to search"
    )


def _table_output(parser: argparse.ArgumentParser, saved: str) -> None:
    parser.add_argument(
        "-o", "--output", "--table", dest="table", type=Path, metavar="CSV", help=f"save {saved}"
    )


def _seed_and_quiet(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the random seed (default: 0)")
    add("-q", "--quiet", action="store_true", help="show no summary and no progress bar")


def _tables(parser: argparse.ArgumentParser) -> None:
    add = partial(parser.add_argument, type=Path, metavar="CSV")
    add("--community-table", help="save each part's size, conductance and leading members")
    add("--node-table", help="save each node's part, confidence and participation")
    add("--memberships", help="save the probability of each node's being in each part")


def _graph_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the graph")
    reading = parser.add_argument_group("reading FILE")
    add = reading.add_argument
    add(
        "--format",
        help="edgelist, parquet, matrix, mtx, npz, gml, graphml, gexf, json, sif, pajek, metis "
        "or dimacs",
    )
    weights = reading.add_mutually_exclusive_group()
    weights.add_argument(
        "--weight",
        type=_column,
        default="weight",
        metavar="NAME",
        help="the attribute, column or column number that holds the weights",
    )
    weights.add_argument(
        "--unweighted", dest="weight", action="store_const", const=None, help="ignore the weights"
    )
    add("--columns", type=_column, nargs=2, metavar=("SOURCE", "TARGET"), help="the nodes' columns")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--delimiter", type=_delimiter, metavar="CHARACTER", help=r"between fields; \t is a tab")
    add(
        "--bipartite",
        action=argparse.BooleanOptionalAction,
        help="whether the two columns of nodes, or a matrix's rows and columns, are two sides",
    )
    add("--encoding", metavar="NAME", help="of the text, such as cp1252 (default: utf-8)")
    add("--network", type=int, metavar="N", help="which network of a Pajek project to read")


def _column(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _delimiter(text: str) -> str:
    return "\t" if text == r"\t" else text


def _method_problem(options: argparse.Namespace) -> str | None:
    if options.command != "partition":
        return None
    if options.k is not None and options.resolution is not None:
        return "give -k or --resolution, not both"
    if options.k is None and options.method != "communities":
        return f"--method {options.method} needs -k"
    for name in sorted(set().union(*METHOD_OPTIONS.values())):
        if getattr(options, name) is not None and name not in METHOD_OPTIONS[options.method]:
            flag = "no-refine" if name == "refine" else name.replace("_", "-")
            return f"--{flag} does not apply to --method {options.method}"
    return None


def is_for_dask(options: argparse.Namespace) -> bool:
    return options.command == "partition" and bool(
        options.scheduler or options.workers is not None or options.file.is_dir()
    )


def _dask_problem(options: argparse.Namespace) -> str | None:
    if not is_for_dask(options):
        return None
    if options.workers is not None and options.workers < 1:
        return "--workers must be at least 1"
    for name in _NOT_FOR_DASK.split():
        if getattr(options, name) is not None:
            return f"--{name.replace('_', '-')} does not apply to a folder of Parquet files"
    if options.method in CUT_METHODS[1:]:
        return f"--method {options.method} does not apply to a folder of Parquet files"
    if (output := options.output) and output.suffix.lower() not in ("", ".csv"):
        return f"--output {output} must be a folder or end in .csv"
    is_folder = output and not output.suffix
    if is_folder and output.exists() and (not output.is_dir() or any(output.iterdir())):
        return f"--output {output} exists, and is not an empty folder"
    return None


def _destination_problem(options: argparse.Namespace) -> str | None:
    """Why a result could not be saved, found before the work that makes it."""
    paths = {name: path for name, path in vars(options).items() if isinstance(path, Path)}
    inputs = [path for name, path in paths.items() if name not in DESTINATIONS]
    written: set[Path] = set()
    for name, (suffixes, _) in DESTINATIONS.items():
        if (path := paths.get(name)) is None:
            continue
        name = name.replace("_", "-")
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            return f"--{name} {path} would overwrite the input"
        if path.resolve() in written:
            return f"--{name} {path} would overwrite another result"
        written.add(path.resolve())
        if path.is_dir() and not (is_for_dask(options) and not path.suffix):
            return f"--{name} {path} is a folder"
        if path.suffix.lower() not in suffixes:
            return f"--{name} {path} must end in one of {', '.join(filter(None, suffixes))}"
        if not path.parent.is_dir():
            return f"--{name} {path}: there is no folder {path.parent}"
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            return f"--{name} {path} is not writable"
    return None
