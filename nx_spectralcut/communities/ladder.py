"""A network's communities at every scale, as modularity proposes them.

Independent runs lower the resolution in turns, each merging its own clusters and settling the
nodes again. Neighbouring levels thus come from different runs at different resolutions, and they
agree only where the network, not chance or the resolution, decides the answer.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import map_runs
from nx_spectralcut.communities.judge import Verdict
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, climb, gather, improve, settle
from nx_spectralcut.communities.stability import agreement
from nx_spectralcut.communities.study import Study
from nx_spectralcut.graph.labels import looked_up
from nx_spectralcut.graph.ranges import row_entries
from nx_spectralcut.graph.record import INDEX
from nx_spectralcut.runtime.progress import report_step

# Each run halves the resolution from here down. Above, where little is decided, it quarters it.
FINE_RESOLUTION = 8.0
# Each step of a run lowers the resolution, so this bounds only runs on absurd ranges of weight.
_MOST_LEVELS = 40
_SAMPLED_CLUSTERS = 64
# Moves gain nothing worth their time where less than this share of the weight is cut.
_HARDLY_CUT = 0.03
# A run ends where both modularity and the judge give less than this share of their best.
_HOPELESS = 0.85
# The next level goes on from each, and the chosen one is refined, so none need settle closely.
_TOLERANCE = 1e-2


class Rung(NamedTuple):
    resolution: float
    verdict: Verdict
    modularity: float  # At resolution 1.
    stability: float = 0.0

    @property
    def grouping(self) -> Grouping:
        return self.verdict.grouping


class Ladder(NamedTuple):
    runs: list[list[Rung]]
    rungs: list[Rung]  # Of all the runs, finest first.

    def nearest(self, resolution: float) -> int:
        return int(np.argmin([abs(math.log(rung.resolution / resolution)) for rung in self.rungs]))


def descend(study: Study, usual: float, finest: float = FINE_RESOLUTION) -> Ladder:
    """The ladder, from clusters that form at the resolution `finest` to below the `usual` one."""
    count = max(study.effort.runs, 2)

    def run(offset: float, rng: np.random.Generator) -> list[Rung]:
        return list(_run(study._replace(rng=rng), usual, finest, offset))

    runs = map_runs(study.graph, run, (np.arange(count) / count).tolist(), study.rng)
    # A run that ended early keeps its last rung, so that neighbours always differ in their run.
    lowest = min(run[-1].resolution for run in runs)
    padded = [run[1:] for run in runs]
    for rungs in padded:
        while rungs[-1].resolution / 2 > lowest:
            rungs.append(rungs[-1]._replace(resolution=rungs[-1].resolution / 2))
    rungs = sorted((rung for run in padded for rung in run), key=lambda rung: -rung.resolution)
    firsts = sorted((run[0] for run in runs), key=lambda rung: -rung.resolution)
    rungs = [*firsts, *rungs]
    for rung in rungs:
        rung.verdict.logged(f"modularity at {rung.resolution:.3g}")
    # Rungs are compared half a halving apart, however many runs there are.
    apart = count // 2
    pairs = zip(rungs[apart:], rungs, strict=False)
    ends = np.pad([agreement(a.grouping, b.grouping) for a, b in pairs], apart, "symmetric")
    stabilities = ((ends[apart:] + ends[:-apart]) / 2).tolist()
    return Ladder(runs, [Rung(*a[:3], b) for a, b in zip(rungs, stabilities, strict=True)])


def _run(study: Study, usual: float, finest: float, offset: float) -> Iterator[Rung]:
    network, rng = study.network._replace(tolerance=_TOLERANCE), study.rng
    resolution = finest * 2**offset
    labels, count = gather(network.at(resolution), rng)
    coarse = network.contracted(labels, count)
    # In a large graph these clusters are far finer than their resolution allows.
    merging = merging_resolution(coarse)
    verdict = _verdict(study, (labels, count), coarse)
    yield Rung(max(2 * merging, resolution), verdict, coarse.quality())
    above = finest * 4 ** (np.arange(_MOST_LEVELS // 2) + offset)[::-1]
    below = finest * 2 ** (offset - np.arange(1, _MOST_LEVELS))
    best = np.array([coarse.quality(), verdict.saved])
    for resolution in [*above[4 * above < merging].tolist(), *below.tolist()]:
        merged, remaining = climb(coarse.at(resolution), rng)
        if remaining < count:
            labels, count = looked_up(merged, labels), remaining
            is_cut = np.abs(coarse.graph.weights).sum() > _HARDLY_CUT * network.total
            # Small clusters are nearly as costly to settle as to form, and gain little.
            if resolution < finest and is_cut and count > 1:
                # Large ones keep the boundaries of finer ones, which single nodes cannot shift.
                step = improve if resolution < 1 else settle
                labels, count = step(network.at(resolution), (labels, count), rng)
                coarse = network.contracted(labels, count)
            else:
                coarse = coarse.contracted(merged, count)
            verdict = _verdict(study, (labels, count), coarse)
        scores = coarse.quality(), verdict.saved
        yield Rung(resolution, verdict, scores[0])
        report_step("scales")
        is_hopeless = (scores < _HOPELESS * best).all()
        if (resolution <= usual and is_hopeless) or (resolution <= 1 and not _can_merge(coarse)):
            break
        best = np.maximum(best, scores)


def _can_merge(network: Network) -> bool:
    return bool(network.graph.weights.max(initial=0.0) > 0)


def _verdict(study: Study, grouping: Grouping, coarse: Network) -> Verdict:
    """Unless the judge has weights of its own, the `coarse` network has added up all it needs."""
    if study.judge.layers[0] is not study.network:
        return study.judge(grouping)
    singles = np.arange(grouping[1], dtype=INDEX), grouping[1]
    return study.judge._replace(layers=[coarse])(singles)._replace(grouping=grouping)


def merging_resolution(network: Network) -> float:
    """The resolution below which half of the nodes would join a neighbour."""
    graph = network.graph
    if not graph.entry_count:
        return 0.0
    linked = np.flatnonzero(graph.starts[1:] > graph.starts[:-1])
    nodes = linked[:: 1 + len(linked) // _SAMPLED_CLUSTERS]
    entries, lengths = row_entries(graph, nodes)
    firsts = np.cumsum(lengths) - lengths
    expected = network.objective.between(nodes.repeat(lengths), graph.neighbours[entries])
    ratios = graph.weights[entries] / np.where(expected > 0, expected, np.inf)
    return float(np.sort(np.maximum.reduceat(ratios, firsts))[len(nodes) // 2])
