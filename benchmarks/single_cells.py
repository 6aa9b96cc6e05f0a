"""The one line that replaces `scanpy.tl.leiden`, beside it, on generated cells.

Run ``python -m benchmarks.single_cells``. It needs scanpy and igraph.
"""

import argparse
from functools import partial

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

import nx_spectralcut as sc
from benchmarks.tables import header, row
from benchmarks.timing import best_time

_CELLS = 100_000
_COMPONENTS = 30
_LINEAGES, _TYPES_PER_LINEAGE = 5, 4


def generated_cells(count, rng):
    """An AnnData of principal components, with scanpy's neighbour graph and each cell's type.

    The types differ in abundance and in spread. Those of one lineage overlap.
    """
    import scanpy

    kinds = _LINEAGES * _TYPES_PER_LINEAGE
    lineages = rng.normal(0, 1.5, (_LINEAGES, _COMPONENTS)).repeat(_TYPES_PER_LINEAGE, axis=0)
    centres = lineages + rng.normal(0, 0.7, lineages.shape)
    abundances = rng.lognormal(0, 1, kinds)
    types = rng.choice(kinds, count, p=abundances / abundances.sum())
    spreads = rng.uniform(0.6, 1.4, centres.shape)
    cells = scanpy.AnnData(rng.normal(centres[types], spreads[types]).astype(np.float32))
    cells.obs["type"] = types
    scanpy.pp.neighbors(cells, use_rep="X", transformer="sklearn")
    return cells


def ours(cells):
    cells.obs["community"] = sc.spectral_communities(cells)
    return cells.obs["community"]


def leiden(cells):
    import scanpy

    # Two iterations are the quick setting that scanpy recommends for this flavour.
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    return cells.obs["leiden"]


def run(options):
    count, rng = getattr(options, "cells", _CELLS), np.random.default_rng(0)
    calls = {"scanpy.tl.leiden": leiden, "spectral_communities": ours}
    few, cells = generated_cells(min(count, 3000), rng), generated_cells(count, rng)
    for call in calls.values():
        call(few)  # Imports and compiles.
    runs = {name: best_time(partial(call, cells)) for name, call in calls.items()}
    title = f"{count:,} cells of {cells.obs['type'].nunique()} types"
    header(title, "Seconds", "Relative time", "Communities", "AMI")
    for name, (seconds, labels) in runs.items():
        agreement = adjusted_mutual_info_score(cells.obs["type"], labels)
        row(name, seconds, seconds / runs["scanpy.tl.leiden"][0], labels.nunique(), agreement)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.single_cells", description=__doc__)
    parser.add_argument("--cells", type=int, default=_CELLS)
    run(parser.parse_args())
