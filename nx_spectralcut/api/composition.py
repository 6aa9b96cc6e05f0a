"""What communities hold, by their nodes' attributes, and the names that this suggests."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.columns import named_columns
from nx_spectralcut.adapters.inputs import node_attributes
from nx_spectralcut.adapters.libraries import is_a, is_table
from nx_spectralcut.adapters.terms import Terms
from nx_spectralcut.api.assessment import SIGNIFICANT
from nx_spectralcut.graph.labels import overlay_cells
from nx_spectralcut.graph.record import Array, Floats, Indices
from nx_spectralcut.quality.cohesion import shares

_NUMERIC = "integer", "floating", "mixed-integer-float", "decimal"
_VALUES_IN_A_NAME = 3


def read_attributes(attributes: Any, G: Any, terms: Terms) -> dict[Hashable, Any]:
    """A Series for each attribute: its known values, indexed by their nodes' positions."""
    import pandas as pd

    if attributes is None:
        return {}
    if is_table(attributes):
        is_pandas = is_a(attributes, "pandas", "DataFrame")
        table = attributes if is_pandas else pd.DataFrame(named_columns(attributes))
        attributes = table.set_index("node") if "node" in table else table
    if is_a(attributes, "pandas", "Series"):
        attributes = {"value" if attributes.name is None else attributes.name: attributes}
    if isinstance(attributes, Mapping) or is_a(attributes, "pandas", "DataFrame"):
        columns = {name: _by_position(name, values, terms) for name, values in attributes.items()}
    else:
        names = list(attributes) if isinstance(attributes, list | tuple | set) else [attributes]
        if not all(isinstance(name, Hashable) for name in names):
            raise nx.NetworkXError(
                "attributes must be names of node attributes, a table with the nodes as its index "
                f"or its column 'node', or a dict of dicts, not {type(attributes).__name__}"
            )
        lists = node_attributes(G, names)
        columns = {name: pd.Series(values, dtype=object) for name, values in lists.items()}
    return {
        name: column[column.notna() & ~column.astype(object).isin([""])]
        for name, column in columns.items()
    }


def _by_position(name: Hashable, values: Any, terms: Terms) -> Any:
    import pandas as pd

    if isinstance(values, Mapping):
        values = pd.Series(list(values.values()), Terms(list(values)).to_index(), object)
    if not is_a(values, "pandas", "Series"):
        raise nx.NetworkXError(
            f"the attribute {name!r} must map nodes to values, not be a {type(values).__name__}"
        )
    nodes = values.index.tolist()
    terms = terms.by_name if nodes and isinstance(nodes[0], str) else terms
    if nodes == list(terms.nodes):
        return values.reset_index(drop=True)
    positions = pd.Index([terms.positions.get(node, -1) for node in nodes], int)
    values = values.set_axis(positions)[positions >= 0]
    if not len(values) and len(terms.nodes):
        raise nx.NetworkXError(
            f"the attribute {name!r} has none of the graph's nodes, such as {terms.nodes[0]!r}; "
            "index it by node"
        )
    if values.index.has_duplicates:
        node = terms.nodes[values.index[values.index.duplicated()][0]]
        raise nx.NetworkXError(f"the attribute {name!r} has several rows for node {node!r}")
    return values


def tabulate(columns: dict[Hashable, Any], labels: Indices) -> tuple[Any, Any]:
    """The tables of categories and of numbers, with communities by their numbers."""
    import pandas as pd

    categories, numbers = [], []
    for name, values in columns.items():
        own, is_category = labels[values.index.to_numpy(int)], len(values) > 0
        if pd.api.types.infer_dtype(values) in _NUMERIC and len(values):
            amounts = values.to_numpy(float)
            numbers.append((name, *_compare_numbers(own, amounts)))
            if is_category := np.isfinite(amounts).all() and not (amounts % 1).any():
                values = pd.Series(list(map(int, values)), dtype=object)
        if is_category:
            try:
                codes, distinct = pd.factorize(values.to_numpy(object))
            except TypeError as error:
                raise nx.NetworkXError(
                    f"the attribute {name!r} must give each node one value: {error}"
                ) from None
            categories.append((name, *_compare_categories(own, codes, distinct)))
    return (
        _stacked(categories, ["value", "count", "share", "lift"]),
        _stacked(numbers, ["count", "mean", "superiority"]),
    )


def _stacked(results: list[tuple[Hashable, dict[str, Array], int]], titles: list[str]) -> Any:
    import pandas as pd

    titles = ["community", "attribute", *titles, "p_value"]
    tables = [
        pd.DataFrame(columns | {"attribute": [name] * len(columns["count"])}, columns=titles)
        for name, columns, _ in results
    ]
    if not tables:
        return pd.DataFrame(columns=titles)
    table = pd.concat(tables).sort_values("community", kind="stable", ignore_index=True)
    table["p_value"] = np.minimum(table["p_value"] * sum(tests for *_, tests in results), 1.0)
    return table


def _compare_categories(labels: Array, codes: Array, values: Array) -> tuple[dict[str, Array], int]:
    """Columns for the pairs that occur, commonest first, and the number of possible pairs."""
    from scipy.stats import hypergeom

    cells = np.array(overlay_cells(labels, codes))
    parts, kinds, counts = cells[:, np.argsort(-cells[2], kind="stable")]
    sizes, totals = np.bincount(labels)[parts], np.bincount(codes)[kinds]
    # Each test is slow, and small communities repeat a few of them.
    tests, repeats = np.unique([counts, totals, sizes], axis=1, return_inverse=True)
    columns = {
        "community": parts,
        "value": values[kinds],
        "count": counts,
        "share": counts / sizes,
        "lift": counts / sizes / (totals / len(labels)),
        "p_value": hypergeom.sf(tests[0] - 1, len(labels), tests[1], tests[2])[repeats.ravel()],
    }
    return columns, len(np.unique(parts)) * len(values)


def _compare_numbers(labels: Array, amounts: Floats) -> tuple[dict[str, Array], int]:
    """Mann and Whitney's test for every community, from one ranking."""
    from scipy.special import ndtr
    from scipy.stats import rankdata

    parts, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    ranks, pairs = rankdata(amounts), sizes * float(len(labels)) - sizes * sizes
    excess = np.bincount(labels, ranks - ranks.mean())
    spread = np.sqrt(pairs * ranks.var() / max(len(labels) - 1, 1))
    columns = {
        "community": parts,
        "count": sizes,
        "mean": np.bincount(labels, amounts) / sizes,
        "superiority": 0.5 + shares(excess, pairs),
        "p_value": 2 * ndtr(shares(0.5 - np.abs(excess), spread)),
    }
    return columns, len(parts)


def suggest_names(composition: Any, means: Any, leaders: list[str]) -> list[str]:
    """A name for each community. Those that would be alike gain their leading members."""
    leaders = [f"node {name}" if name.isdigit() else name for name in leaders]
    names = list(leaders)
    marked = means[means["p_value"] <= SIGNIFICANT]
    for row in sorted(marked.itertuples(), key=lambda row: abs(row.superiority - 0.5)):
        names[row.community] = f"{'high' if row.superiority > 0.5 else 'low'} {row.attribute}"
    groups: dict[tuple[int, Hashable], list[Any]] = {}
    for row in composition[composition["p_value"] <= SIGNIFICANT].itertuples():
        rows = groups.setdefault((row.community, row.attribute), [])
        if len(rows) < _VALUES_IN_A_NAME and sum(each.share for each in rows) < 0.5:
            rows.append(row)
    # The best attribute comes last: that whose values are both common here and rare elsewhere.
    for (part, attribute), rows in sorted(groups.items(), key=lambda item: _excess(item[1])):
        if sum(row.share for row in rows) >= 0.5:
            words = " / ".join(str(row.value) for row in rows)
            names[part] = words if isinstance(rows[0].value, str) else f"{attribute} {words}"
    uses = Counter(names)
    return [
        name if uses[name] == 1 or name == leader else f"{name} ({leader})"
        for name, leader in zip(names, leaders, strict=True)
    ]


def _excess(rows: list[Any]) -> float:
    """How much more of a community has these values than of all nodes."""
    return float(sum(row.share - row.share / row.lift for row in rows))
