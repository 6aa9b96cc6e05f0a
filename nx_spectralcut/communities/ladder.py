"""A network's communities at every scale, and how stable each scale is.

Two independent runs lower the resolution in turns, each merging its own clusters and settling the
nodes again. Neighbouring levels thus come from different runs at different resolutions, and they
agree only where the network, not chance or the resolution, decides the answer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nx_spectralcut.coarsening.levels import map_runs
from nx_spectralcut.communities.network import Network
from nx_spectralcut.communities.passes import Grouping, climb, gather, improve, settle
from nx_spectralcut.communities.stability import EdgeSample
from nx_spectralcut.graph.ranges import row_entries
from nx_spectralcut.graph.record import Indices
from nx_spectralcut.runtime.progress import report_step

# Each run halves the resolution from here down. Above, where little is decided, it quarters it.
FINE_RESOLUTION = 8.0
# Below this, a level's clusters are broken up and formed again. Merged from much finer ones, they
# would keep those ones' boundaries, which single nodes cannot shift unless there are few.
_COARSE_RESOLUTION, _FEW_NODES = 0.8, 100
# Each step of a run lowers the resolution, so this bounds only runs on absurd ranges of weight.
_MOST_LEVELS = 40
_SAMPLED_CLUSTERS = 64
_MOST_CYCLES = 8
# In modularity: more than the luck of a run.
_CLEARLY = 0.03
# A level with less than this share of the best one's modularity is hardly ever chosen.
_HOPELESS = 0.85
# The next level goes on from each, and the chosen one is refined, so none need settle closely.
_TOLERANCE = 1e-2
# Less than this is rounding error.
NO_MODULARITY = 1e-9


class Level(NamedTuple):
    resolution: float
    labels: Indices
    k: int
    modularity: float  # At resolution 1.
    stability: float = 0.0

    @property
    def grouping(self) -> Grouping:
        return self.labels, self.k

    @property
    def stable_modularity(self) -> float:
        """What is left of the modularity if the share that other runs do not find is noise."""
        return self.modularity * self.stability

    @property
    def merit(self) -> float:
        """Modularity, less up to 29% for instability. Stability decides only among near equals."""
        return self.modularity / (2 - self.stability) ** 0.5


def ladder(
    network: Network,
    sample: EdgeSample,
    rng: np.random.Generator,
    *,
    runs: int = 2,
    finest: float = FINE_RESOLUTION,
    fewest: int | None = None,
) -> list[Level]:
    """The levels, finest first, from clusters formed at the resolution `finest`.

    They end where at most `fewest` clusters can still merge or, without it, where modularity has
    fallen far from its peak.
    """

    rough = network._replace(tolerance=_TOLERANCE)

    def run(offset: float, own_rng: np.random.Generator) -> list[tuple[float, Level]]:
        return list(_descend(rough, finest, offset, fewest, own_rng))

    found = map_runs(network.graph, run, (np.arange(runs) / runs).tolist(), rng)
    # A run that ended early keeps its last level, so that neighbours always differ in their run.
    lowest = min(steps[-1][0] for steps in found)
    for steps in found:
        while (resolution := steps[-1][0] / 2) > lowest:
            steps.append((resolution, steps[-1][1]._replace(resolution=resolution)))
    steps = sorted((step for each in found for step in each), key=lambda step: -step[0])
    levels = [level for _, level in steps]
    crossings = np.array([sample.crossing(level.labels) for level in levels])
    # Levels are compared half a halving apart, however many runs there are.
    apart = max(runs // 2, 1)
    agreements = sample.agreement(crossings[apart:], crossings[:-apart])
    ends = np.pad(agreements, apart, "symmetric") if len(agreements) else np.ones(2 * apart)
    stabilities = ((ends[apart:] + ends[:-apart]) / 2).tolist()
    return [Level(*level[:4], each) for level, each in zip(levels, stabilities, strict=True)]


def grown(network: Network, level: Level, rng: np.random.Generator) -> Level:
    """The level after as many cycles of refinement as gain."""
    for _ in range(_MOST_CYCLES):
        before, level = level, _improved(network, level, level.resolution, rng)
        if level.modularity < before.modularity + _TOLERANCE:
            break
    return level


def retrace(network: Network, levels: list[Level], best: int, rng: np.random.Generator) -> bool:
    """Form the finer levels again from the `best`, if the runs have lagged behind the resolution.

    Faint communities grow out of noise only at a low resolution, where some fuse. The sign is a
    level that the next one beats at its own resolution. Return whether there was one.
    """

    def is_beaten(rung: Level, by: Level) -> bool:
        own, other = (
            level.modularity - (rung.resolution - 1) * _by_chance(network, level)
            for level in (rung, by)
        )
        return other > own + _CLEARLY

    rungs = (at for at in reversed(range(best)) if levels[at].resolution <= FINE_RESOLUTION)
    lagging = next((at for at in rungs if is_beaten(levels[at], levels[at + 1])), None)
    if lagging is None:
        return False
    level = levels[best]
    for position in reversed(range(best)):
        level = _improved(network, level, levels[position].resolution, rng)
        if is_beaten(levels[position], level):
            levels[position] = level
        elif position < lagging:
            break
    return True


def _by_chance(network: Network, level: Level) -> float:
    return float(network.objective.summed(*level.grouping).within().sum()) / network.total


def _improved(network: Network, level: Level, resolution: float, rng: np.random.Generator) -> Level:
    grouping = improve(network.at(resolution), level.grouping, rng, splits=True)
    return Level(resolution, *grouping, network.quality_of(grouping), level.stability)


def _descend(
    network: Network, finest: float, offset: float, fewest: int | None, rng: np.random.Generator
) -> Iterator[tuple[float, Level]]:
    """One run's levels, each after a key that interleaves them with those of other runs."""
    resolution = finest * 2**offset
    labels, count = gather(network.at(resolution), rng)
    coarse = network.contracted(labels, count)
    # In a large graph these clusters are far finer than their resolution allows.
    merging = merging_resolution(coarse)
    level = best = Level(max(2 * merging, resolution), labels, count, coarse.quality())
    yield 2.0**64 * resolution, level
    above = finest * 4 ** (np.arange(_MOST_LEVELS // 2) + offset)[::-1]
    below = finest * 2 ** (offset - np.arange(1, _MOST_LEVELS))
    for resolution in [*above[4 * above < merging].tolist(), *below.tolist()]:
        merged, remaining = climb(coarse.at(resolution), rng)
        # Small clusters are nearly as costly to settle as to form, and gain little. Nor can moves
        # gain much where hardly any weight is cut, as in a road map.
        is_cut = np.abs(coarse.graph.weights).sum() > _CLEARLY * network.total
        if remaining < count and (resolution >= finest or not is_cut):
            labels, count, coarse = (
                merged.take(labels),
                remaining,
                coarse.contracted(merged, remaining),
            )
        elif remaining < count:
            step = (
                improve if resolution < _COARSE_RESOLUTION and len(labels) > _FEW_NODES else settle
            )
            labels, count = step(network.at(resolution), (merged.take(labels), remaining), rng)
            coarse = network.contracted(labels, count)
        level = Level(resolution, labels, count, coarse.quality())
        yield resolution, level
        report_step("scales")
        best = max(best, level, key=lambda each: each.modularity)
        if resolution <= 1 and _is_last(coarse, level, best, fewest):
            break


def _is_last(coarse: Network, level: Level, best: Level, fewest: int | None) -> bool:
    if not coarse.graph.weights.max(initial=0.0) > 0:
        return True
    if level.modularity > _HOPELESS * best.modularity or best.modularity < NO_MODULARITY:
        return False
    return fewest is None or int(np.count_nonzero(coarse.graph.degrees)) <= fewest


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
