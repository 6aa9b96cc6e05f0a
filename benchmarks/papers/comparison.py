"""Tolliver and Miller's comparison: several methods against Yu and Shi's, on the same graph."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.cluster import spectral_clustering

from benchmarks.papers.report import mean_and_deviation
from benchmarks.tables import print_table
from benchmarks.timing import timed
from nx_spectralcut import mncut, multiway_ncut, spectral_rounding, variation_of_information

Method = Callable[[Any, int], Any]

PEER, UNREFINED, DEFAULT = "Yu-Shi (scikit-learn)", "`refine=False`", "`spectral_rounding`"
CONTROL = "Yu-Shi (ours)"
METHODS: dict[str, Method] = {
    UNREFINED: partial(spectral_rounding, refine=False),
    DEFAULT: spectral_rounding,
    "`multiway_ncut`": multiway_ncut,
    CONTROL: partial(multiway_ncut, method="yu-shi", refine=False),
}


class Answer(NamedTuple):
    labels: Any
    cut: float
    seconds: float


Trial = dict[str, Answer]


def compare(graph: Any, k: int, solver: str, methods: Mapping[str, Method] = METHODS) -> Trial:
    """`solver` is scikit-learn's. On images, "amg" is much faster than its default, "arpack"."""

    def yu_shi(graph: Any, k: int) -> Any:
        return spectral_clustering(
            graph, n_clusters=k, eigen_solver=solver, assign_labels="discretize", random_state=0
        )

    runs = {name: timed(partial(f, graph, k)) for name, f in {PEER: yu_shi, **methods}.items()}
    return {name: Answer(labels, mncut(graph, labels), s) for name, (s, labels) in runs.items()}


def print_comparison(title: str, trials: Sequence[Trial], paper: Sequence[str]) -> None:
    """`paper` holds its cut ratio, distance and entropy."""
    # A cut into fewer parts answers an easier question.
    fair = [t for t in trials if len(set(t[PEER].labels)) == len(set(t[DEFAULT].labels))]
    rows = [["The paper", *paper, ""]]
    for name in fair[0]:
        pairs = [(trial[name], trial[PEER]) for trial in fair]
        ratios = [ours.cut / peer.cut for ours, peer in pairs]
        distances = [variation_of_information(ours.labels, peer.labels) for ours, peer in pairs]
        entropies = [variation_of_information(ours.labels, 0 * ours.labels) for ours, _ in pairs]
        # The median leaves out compilation.
        seconds = np.median([ours.seconds for ours, _ in pairs])
        spreads = ("1", "0") if name == PEER else map(mean_and_deviation, (ratios, distances))
        rows.append([name, *spreads, f"{np.mean(entropies):.2f}", f"{seconds:.3f}"])
    header = f"{title}: {len(fair)} of {len(trials)} cases"
    print_table([header, "Cut ratio", "Distance", "Entropy", "Seconds"], rows)


def caption(name: str, answer: Answer) -> str:
    return f"{name.strip('`').removesuffix(' (scikit-learn)')}: {answer.cut:.4f}"
