"""The command line's grammar."""

import shlex
import sys
from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from nx_spectralcut import __version__
from nx_spectralcut.cli.conflicts import CUT_METHODS, GRAPH_SUFFIXES, METHOD_OPTIONS, conflicts

_TABLE = ("", ".csv")  # A name with no extension, such as /dev/stdout, gets CSV.
# The graph has about 25 edges a pixel, and more detail than this seldom changes the segments.
_PIXELS = 150_000


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"spectralcut: error: {message} (see {self.prog} --help)\n")


def parse_arguments(argv: Sequence[str] | None) -> Namespace:
    parser = _Parser(prog="spectralcut", description="Communities and normalized cuts of a graph.")
    parser.add_argument("--version", action="version", version=f"spectralcut {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, add_options) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(
            destinations={}, quiet=False, layers=[], features=None, source_weights=None
        )
        add_options(command)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        command.add_argument("--threads", type=int, metavar="N", help="use at most N threads")
    options = parser.parse_args(argv)
    options.line = shlex.join(["spectralcut", *(sys.argv[1:] if argv is None else argv)])
    if conflict := next(conflicts(options), None):
        commands.choices[options.command].error(conflict)
    return options


def _partition(parser: ArgumentParser) -> None:
    _sources(parser)
    add = parser.add_argument
    add("-k", type=int, help="the number of parts (default: chosen, for communities only)")
    add(
        "--method",
        choices=METHOD_OPTIONS,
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
    balanced = parser.add_argument_group("balanced parts with the least edge cut, as in METIS")
    slack = "how far a part may exceed its share (default: 0.03)"
    balanced.add_argument("--imbalance", type=float, metavar="X", help=slack)
    _weights_and_shares(balanced)
    _results(parser, "the partition", "the graph, coloured by community")
    on_dask = parser.add_argument_group("if FILE is a folder of Parquet files, which Dask reads")
    add = on_dask.add_mutually_exclusive_group().add_argument
    add("--scheduler", metavar="ADDRESS", help="run on this cluster")
    add("--workers", type=int, metavar="N", help="start N worker processes on this machine")


def _score(parser: ArgumentParser) -> None:
    _sources(parser)
    add = parser.add_argument
    add("parts", type=Path, metavar="PARTS", help="a table of nodes and parts, or a node attribute")
    add("--truth", type=Path, metavar="LABELS", help="known labels: a table, or a node attribute")
    bounds = parser.add_mutually_exclusive_group()
    bounds.add_argument(
        "--bound",
        choices=("spectral", "routed"),
        default="auto",
        help="routed is slower and far stronger, and is the default where it takes seconds",
    )
    bounds.add_argument(
        "--no-bound",
        dest="bound",
        action="store_const",
        const=None,
        help="skip what needs eigenvectors",
    )
    _weights_and_shares(parser)
    _tables(parser)


def _select_k(parser: ArgumentParser) -> None:
    _sources(parser)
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


def _hierarchy(parser: ArgumentParser) -> None:
    _sources(parser)
    _effort(parser)
    add = parser.add_argument
    add("--max-size", type=int, metavar="N", help="the most nodes in a part of the finest level")
    add("--initial", type=Path, metavar="LABELS", help="an earlier partition to continue")
    _saves(parser, "-o --output --table", _TABLE, "each node's community at every level")
    _plot(parser, "the levels")
    _seed_and_quiet(parser)


def _local(parser: ArgumentParser) -> None:
    _graph_file(parser)
    parser.add_argument("nodes", nargs="+", metavar="NODE", help="the nodes to start from")
    _saves(parser, "-o --output --table", _TABLE, "the community's nodes")
    _seed_and_quiet(parser)


def _track(parser: ArgumentParser) -> None:
    _graph_file(parser)
    add = parser.add_argument
    add("layers", type=Path, nargs="*", metavar="LATER", help="more rows, or one file a time")
    add("--time", type=_column, metavar="COLUMN", help="the edges' times (default: time)")
    add("--every", metavar="SPAN", help="a snapshot's length, such as 15min, 1h, 1d, 3mo or 100")
    add("--memory", type=float, metavar="M", help="from 0 to 1 (default: chosen from the data)")
    _saves(parser, "-o --output", _TABLE, "each node's community at each time")
    _saves(parser, "--events", _TABLE, "the births, deaths, merges and splits")
    _plot(parser, "the flows between communities")
    _seed_and_quiet(parser)


def _report(parser: ArgumentParser) -> None:
    _sources(parser)
    add = parser.add_argument
    _saves(parser, "-o --output", ("", ".html", ".htm"), "the page").required = True
    add("--parts", type=Path, metavar="LABELS", help="describe this partition, and find none")
    described = "a table, or node attributes with commas between (default: FILE's own)"
    add("--attributes", type=Path, metavar="TABLE", help=described)
    add("--title", help="the heading (default: FILE's name)")
    _seed_and_quiet(parser)


def _compare(parser: ArgumentParser) -> None:
    for name in "a", "b":
        parser.add_argument(
            name, type=Path, metavar=name.upper(), help="a table of nodes and their parts"
        )
    parser.add_argument("--encoding", metavar="NAME", help="of the text (default: utf-8)")


def _segment(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="IMAGE", help="a PNG, JPEG, TIFF or other picture")
    add("-k", type=int, required=True, help="the number of segments")
    saved = "the segments (default: NAME-K-segments.png, here)"
    _saves(parser, "-o --output --segments", (".png", ".npy", ".csv"), saved)
    _plot(parser, "their outlines")
    add("--min-size", type=int, metavar="N", help="in pixels (default: a twentieth of the mean)")
    add("--blur", type=float, metavar="WIDTH", help="raise it to ignore texture (default: 1.5)")
    shrunk = f"cut a copy of at most N pixels (default: {_PIXELS})"
    add("--pixels", type=int, default=_PIXELS, metavar="N", help=shrunk)
    _seed_and_quiet(parser)


# Each runs the function of its name in `commands`.
COMMANDS = {
    "partition": ("find communities or a low cut, and print each node's part", _partition),
    "score": ("measure a partition, and compare it with known labels", _score),
    "select-k": ("compare numbers of parts, and choose one", _select_k),
    "hierarchy": ("find communities at every scale, and print a column for each", _hierarchy),
    "local": ("find the community around some nodes", _local),
    "track": ("follow communities through time", _track),
    "report": ("write a page on the communities, to send to a colleague", _report),
    "compare": ("score how far two partitions agree, and match their parts", _compare),
    "segment": ("cut a picture into segments, and save each pixel's segment", _segment),
}


def _saves(
    parser: ArgumentParser, flags: str, suffixes: Sequence[str], what: str, extra: str = ""
) -> Action:
    """An option that names a file to write, for which the package's `extra` may be needed."""
    explanation = f"save {what}, as {' or '.join(filter(None, suffixes))}"
    option = parser.add_argument(*flags.split(), type=Path, metavar="OUT", help=explanation)
    parser.get_default("destinations")[option.dest] = suffixes, extra
    return option


def _plot(parser: ArgumentParser, drawn: str) -> None:
    _saves(parser, "--plot", (".png", ".pdf", ".svg"), f"a picture of {drawn}", "plot")


def _results(parser: ArgumentParser, saved: str, drawn: str) -> None:
    _saves(parser, "-o --output", (*_TABLE, *GRAPH_SUFFIXES), saved)
    _plot(parser, drawn)
    _tables(parser)
    _seed_and_quiet(parser)


def _weights_and_shares(parser: Any) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    given = "a table, or a node attribute (default: a METIS file's own, or 1)"
    add("--node-weight", type=Path, metavar="WEIGHTS", help=given)
    add("--no-node-weight", dest="node_weight", action="store_const", const=False, help="1 each")
    shares = "each part's share of the weight (default: equal)"
    parser.add_argument("--shares", type=float, nargs="+", metavar="SHARE", help=shares)


def _effort(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--effort", choices=("fast", "default", "thorough"), help="how long to search"
    )


def _seed_and_quiet(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the random seed (default: 0)")
    add("-q", "--quiet", action="store_true", help="show no summary and no progress bar")


def _tables(parser: ArgumentParser) -> None:
    _saves(parser, "--community-table", _TABLE, "each part's size, quality and leaders", "pandas")
    _saves(parser, "--node-table", _TABLE, "each node's part and place in it", "pandas")
    _saves(parser, "--memberships", _TABLE, "each node's probability of being in each part")


def _sources(parser: ArgumentParser) -> None:
    _graph_file(parser)
    parser.add_argument("layers", type=Path, nargs="*", metavar="LAYER", help="further graphs")
    add = parser.add_argument_group("what else is known").add_argument
    known = "a table, a matrix (.npy, .npz, .mtx), or node attributes with commas between"
    add("--features", type=Path, help=known)
    counts = "how much each graph counts, and then the features (default: chosen from the data)"
    add("--source-weights", type=float, nargs="+", metavar="W", help=counts)


def _graph_file(parser: ArgumentParser) -> None:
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
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    add("--delimiter", type=_delimiter, metavar="CHARACTER", help=r"between fields; \t is a tab")
    add(
        "--bipartite",
        action=BooleanOptionalAction,
        help="whether the two columns of nodes, or a matrix's rows and columns, are two sides",
    )
    add("--encoding", metavar="NAME", help="of the text, such as cp1252 (default: utf-8)")
    add("--network", type=int, metavar="N", help="which network of a Pajek project to read")


def _column(text: str) -> str | int:
    return int(text) if text.isdecimal() else text


def _delimiter(text: str) -> str:
    return "\t" if text == r"\t" else text
