"""Approximate neighbours of many points in 50 dimensions, beside Faiss and PyNNDescent."""

import argparse
import math
from functools import partial
from unittest.mock import patch

import faiss
import numpy as np

import nx_spectralcut as sc
from benchmarks.tables import header, row
from benchmarks.timing import timed
from nx_spectralcut.builders import cloud

DIMENSIONS, NEIGHBOURS, CLUSTERS, CHECKED = 50, 10, 30, 1000
# What our own search aims at, less the error of measuring it.
RECALL = 0.94
# Beyond this it takes minutes.
MOST_FOR_DESCENT = 250_000
# Faiss is timed on this many queries, and its time for all of them is extrapolated.
PEER_QUERIES = 10_000


def mixture(size, latent, rng):
    """Overlapping clusters of unequal sizes, each `latent` dimensions wide, plus noise in all."""
    clusters = [
        rng.normal(size=DIMENSIONS)
        + rng.normal(size=(count, latent)) @ rng.normal(0, latent**-0.5, (latent, DIMENSIONS))
        + rng.normal(0, 0.4, (count, DIMENSIONS))
        for count in rng.multinomial(size, rng.dirichlet(np.full(CLUSTERS, 2)))
    ]
    return rng.permutation(np.vstack(clusters).astype(np.float32))


def recall(found, truth):
    return np.mean([np.isin(true, own).mean() for own, true in zip(found, truth, strict=False)])


def inverted_file(points, truth, kind):
    """The seconds for the fewest cells that reach the recall, and the recall reached."""
    cells = round(2 * math.sqrt(len(points)))
    index = faiss.index_factory(DIMENSIONS, f"IVF{cells},{kind}")
    building = timed(lambda: (index.train(points[: 40 * cells]), index.add(points)))[0]
    lists = faiss.extract_index_ivf(index)
    if isinstance(index, faiss.IndexRefine):
        index.k_factor = 2
    while (reached := recall(index.search(points[:CHECKED], NEIGHBOURS + 1)[1], truth)) < RECALL:
        if lists.nprobe > cells / 8:
            break
        lists.nprobe = math.ceil(1.2 * lists.nprobe)
    # Queries that follow one another in a cell find its neighbours in the cache.
    homes = lists.quantizer.assign(points[: len(points) // 10], 1)[:, 0]
    queries = points[np.argsort(homes, kind="stable")[:PEER_QUERIES]]
    searching = timed(partial(index.search, queries, NEIGHBOURS + 1))[0]
    return building + searching * len(points) / len(queries), reached


def descent(points, truth):
    """PyNNDescent, which UMAP and Scanpy use, with the shortest lists that reach the recall."""
    from pynndescent import NNDescent

    build = partial(NNDescent, random_state=0, low_memory=False, n_jobs=-1)
    build(points[:5000], n_neighbors=NEIGHBOURS)  # Compiles.
    for length in 15, 20, 30:
        seconds, index = timed(partial(build, points, n_neighbors=length))
        if (reached := recall(index.neighbor_graph[0], truth)) >= RECALL:
            break
    return seconds, reached


def ours(points):
    """The whole graph's seconds, and the lists that were found before it was made symmetric."""
    search, found = cloud.nearest_neighbours, []

    def recorded(*arguments):
        found.append(search(*arguments))
        return found[-1]

    with patch.object(cloud, "nearest_neighbours", recorded):
        seconds = timed(partial(sc.graph_from_points, points, approximate=True))[0]
    return seconds, found[0].rows


def run(options):
    rng = np.random.default_rng(1)
    ours(mixture(20_000, 8, rng))  # Compiles.
    header("Points", "Method", "Seconds", "Recall")
    for size in options.points:
        points = mixture(size, 15, rng)
        truth = faiss.knn(points[:CHECKED], points, NEIGHBOURS + 1)[1][:, 1:]
        seconds, found = ours(points)
        row(f"{size:,}", "`graph_from_points`", seconds, recall(found, truth))
        for kind in "Flat", f"PQ{DIMENSIONS}x4fsr,RFlat":
            row("", f"Faiss `IVF,{kind}`", *inverted_file(points, truth, kind))
        if size <= MOST_FOR_DESCENT:
            row("", "PyNNDescent", *descent(points, truth))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks.neighbours", description=__doc__)
    parser.add_argument("points", type=int, nargs="*", default=[200_000, 1_000_000])
    run(parser.parse_args())
