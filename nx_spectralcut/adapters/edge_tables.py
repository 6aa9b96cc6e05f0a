"""pandas, Polars and Arrow tables of edges, whose columns are judged as a file's are."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from typing import Any

import networkx as nx

from nx_spectralcut.adapters import matrices
from nx_spectralcut.adapters.converted import Edges
from nx_spectralcut.adapters.files.contents import Contents, Options, even_loops, split_sides
from nx_spectralcut.adapters.files.doubts import question
from nx_spectralcut.adapters.files.fields import split_fields
from nx_spectralcut.adapters.files.layout import Layout, find_layout, known_ends
from nx_spectralcut.adapters.files.tables import TypedTable
from nx_spectralcut.adapters.ids import check_ids
from nx_spectralcut.adapters.libraries import TABLES, is_a
from nx_spectralcut.adapters.terms import TableTerms, two_sided_terms
from nx_spectralcut.adapters.weights import DEFAULT_WEIGHT, check_weight_name
from nx_spectralcut.graph.validation import as_floats

_NAME_THE_ENDS = (
    "If the rows are edges, name two columns 'source' and 'target', or give their names and "
    "bipartite to SpectralGraph.from_edges. An adjacency matrix needs the same labels on both "
    "axes. For rows against other things, call SpectralGraph.from_biadjacency, and for points, "
    "graph_from_points"
)


def read(
    table: Any,
    weight: Hashable | None = DEFAULT_WEIGHT,
    ends: Sequence[Hashable] | None = None,
    bipartite: bool | None = None,
    ignored: Collection[Hashable] = (),
) -> Any:
    """`Edges`, one for each row. With no more than a `weight`, a matrix gives its `Adjacency`."""
    is_bare = ends is None and not ignored and is_a(table, "pandas", "DataFrame")
    if is_bare and (square := matrices.read_labelled(table, weight)):
        return square
    typed = TypedTable(table, ignored)
    layout, edges = choose_columns(typed, weight, ends, bipartite)
    nodes, sources, targets, weights = edges.nodes, edges.sources, edges.targets, edges.weights
    if weights.dtype == object:
        named = ((nodes[u], nodes[v], w) for u, v, w in zip(sources, targets, weights, strict=True))
        edges = replace(edges, weights=as_floats(weights, named))
    library, id_type = next(kind[0] for kind in TABLES if is_a(table, *kind)), None
    if library != "pandas":  # The answer's column of nodes has one type.
        first, second = (typed.columns[end].type for end in layout.ends)
        id_type = first if first == second else None
        is_huge = any(str(kind) == "uint64" for kind in (first, second))
        if id_type is None and (is_huge or len(set(map(type, nodes))) > 1):
            edges = replace(edges, nodes=list(map(str, nodes)))
    if bipartite:
        *sides, edges = split_sides(edges)
        titles = chosen_names(typed, layout)[:2]
        terms = two_sided_terms(*sides, titles=titles, library=library, id_type=id_type)
    else:
        edges, terms = even_loops(edges), TableTerms(edges.nodes, library, id_type)
    return Edges(terms, edges.sources, edges.targets, edges.weights, sides=edges.sides)


def choose_columns(
    table: TypedTable,
    weight: Hashable | None,
    ends: Sequence[Hashable] | None = None,
    bipartite: bool | None = None,
) -> tuple[Layout, Contents]:
    """The table's one reading, or else an error that says what settles it."""

    def column(name: Hashable) -> str | int:
        return table.names.index(name) + 1 if name in table.names else str(name)

    check_weight_name(weight)
    is_guess = ends is None and not known_ends(table.sample[0][1])
    chosen = None if weight is None else weight if weight == DEFAULT_WEIGHT else column(weight)
    columns = None if ends is None else list(map(column, ends))
    options = Options(None, chosen, columns, header=True, bipartite=bipartite)
    try:
        index: Any = getattr(table.columns[0], "index", None) if table.columns else None
        if is_guess and hasattr(index, "names") and (any(index.names) or index.dtype.kind != "i"):
            raise nx.NetworkXError("the table's rows have names, so they may not be edges")
        return judge(table, options)
    except nx.NetworkXError as error:
        raise nx.NetworkXError(f"{error}. {_NAME_THE_ENDS}" if is_guess else str(error)) from None


def judge(table: TypedTable, options: Options) -> tuple[Layout, Contents]:
    """The same, for the arguments of `read_graph`."""
    layout = find_layout(table, options)
    for name in (names := chosen_names(table, layout)):
        if table.names.count(name) > 1:
            raise nx.NetworkXError(f"the table has more than one column {name!r}")
    edges = split_fields(table, layout)
    if asked := question(table, layout, edges, options):
        raise nx.NetworkXError(asked)
    check_ids(edges.nodes, (edges.sources, edges.targets), names, bool(options.bipartite))
    return layout, edges


def chosen_names(table: TypedTable, layout: Layout) -> list[Any]:
    """The names of the ends' columns, and of the weights' if there is one."""
    return [table.names[at] for at in (*layout.ends, layout.weight) if at is not None]
