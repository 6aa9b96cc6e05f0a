"""Communities on Dask beside one machine's, with each graph made to shrink to a quarter first."""

import argparse
import warnings
from pathlib import Path

import dask
import dask.dataframe
import numpy as np
import pandas as pd
from scipy import sparse

import nx_spectralcut as sc
from benchmarks import data
from benchmarks.cores import modularity
from benchmarks.tables import header, row
from nx_spectralcut.sharded import shards

# Set aside: no choice of method for Dask has seen these.
GRAPHS = ["add32", "amazon-computers", "as-22july06", "ca-AstroPh-lcc", "coauthor-cs"]
GRAPHS += ["cora-large", "ego-facebook", "pgp", "us-airports", "wing"]
OPTIONS = {"Default": {}, "k = 7": {"k": 7}}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.forced_shards", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    folder = parser.parse_args().data
    warnings.simplefilter("ignore")
    dask.config.set({"scheduler": "synchronous", "dataframe.shuffle.method": "tasks"})
    header(
        "Graph",
        *(
            f"{name}: {what}"
            for name in OPTIONS
            for what in ("count, ratio", "modularity, difference")
        ),
    )
    for name in GRAPHS:
        A = data.whole_graph(folder, name)
        A = A[linked := np.flatnonzero(A.sum(axis=1))][:, linked]
        edges, cells = sparse.triu(A).tocoo(), []
        frame = pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
        shards.GATHERED_ENTRIES, shards.SHARD_ENTRIES = A.nnz // 4, (A.nnz // 8,) * 2
        for options in OPTIONS.values():
            here = sc.spectral_communities(A, seed=0, **options)
            found = sc.spectral_communities(dask.dataframe.from_pandas(frame, 2), seed=0, **options)
            there = found.compute()["community"].to_numpy()
            gain = modularity(A, there) - modularity(A, here)
            cells += [(there.max() + 1) / (here.max() + 1), f"{gain:+.3f}"]
        row(name, *cells)


if __name__ == "__main__":
    main()
