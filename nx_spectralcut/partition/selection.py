"""A partition for each k from one embedding, scored by Meila and Xu's criteria and by ours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nx_spectralcut.graph.components import connected_components
from nx_spectralcut.graph.parts import Parts, measure
from nx_spectralcut.graph.record import Array, Floats, Graph, Indices
from nx_spectralcut.partition.classical.centres import as_points
from nx_spectralcut.partition.classical.roundings import Rounding
from nx_spectralcut.partition.conventions import exactly
from nx_spectralcut.partition.refinement.goal import Goal
from nx_spectralcut.partition.refinement.merging import pack
from nx_spectralcut.partition.separation import overlap, separation
from nx_spectralcut.runtime.progress import report_step
from nx_spectralcut.runtime.seeds import paired
from nx_spectralcut.runtime.threads import map_parallel
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs

PUBLISHED = (
    "gap",
    "gap/bound",
    "gap/k",
    "gap/eigengap",
    "distortion",
    "distortion/k",
    "mean-distortion",
    "mean-distortion/k",
    "mncut",
    "mncut/k",
    "eigengap",
)
CRITERIA = (*PUBLISHED, "separation")

_STARTS = 2
# A gap within this many times the bound's own error is no evidence of one.
_GAP_NOISE = 2.0


class Sweep(NamedTuple):
    labels: list[Array]
    bounds: Floats
    criteria: dict[str, Floats]


def sweep(
    graph: Graph,
    ks: range,
    pairs: Eigenpairs,
    rounding: Rounding,
    rng: np.random.Generator,
    topics: Parts | None = None,
) -> Sweep:
    """Partition for each of `ks`. `pairs` go one past the last, if the graph has that many.

    `topics` are the partition for their k, and count as wholly apart.
    """
    count, components = connected_components(graph)

    def partition(task: tuple[int, np.random.Generator]) -> tuple[Array, tuple[float, ...]]:
        k, own_rng = task
        points = rounding.points(pairs.vectors[:, :k])
        if topics and topics.k == k:
            parts = topics
        elif k <= count:
            parts = pack(graph, measure(graph, components, count), Goal(), k)
        else:
            parts = exactly(k, graph, rounding.cluster(points, k, own_rng, _STARTS), components)
        report_step("partitions")
        spreads = _spreads(points, parts.labels, k)
        if not rounding.unit_rows:
            # Points are scaled to fit single precision; the criteria want unit vectors.
            spreads /= np.square(points, dtype=float).sum() / k
        blur = overlap(as_points(pairs.vectors[:, :k]), parts.labels, k) if k > count else 0.0
        # Where components are packed together, the eigengap is 0.
        score = separation(pairs.values, parts.sizes, 0.0 if parts is topics else blur)
        labels = parts.labels.astype(np.min_scalar_type(k))
        return labels, (parts.mncut(), spreads.sum(), (spreads / parts.sizes).sum(), score)

    # The largest first, so that the threads finish together.
    found = map_parallel(partition, paired(rng, ks)[::-1])[::-1]
    cuts, distortions, mean_distortions, separations = np.array([row[1] for row in found]).T
    k = np.array(ks)
    bounds = np.minimum(np.cumsum(pairs.lower_values())[k - 1], cuts)
    gaps = cuts - bounds
    gaps[gaps <= _GAP_NOISE * np.cumsum(pairs.errors)[k - 1]] = 0.0
    eigengaps = np.diff(pairs.values, append=pairs.values[-1])[k - 1]
    values = (
        *(gaps, _ratio(gaps, bounds), gaps / k, _ratio(gaps, eigengaps)),
        *(distortions, distortions / k, mean_distortions, mean_distortions / k),
        *(cuts, cuts / k, eigengaps, separations),
    )
    return Sweep([row[0] for row in found], bounds, dict(zip(CRITERIA, values, strict=True)))


def best_position(ks: Sequence[int], criteria: dict[str, Floats], name: str) -> int:
    """Where a criterion is best. Ties go to the smallest k, but never join separate components."""
    scores = -criteria[name] if name in ("eigengap", "separation") else criteria[name]
    # The paper starts at two parts, since one part is perfect by its criteria on any graph.
    first = int(name in PUBLISHED and ks[0] == 1 and len(ks) > 1)
    tied = first + np.flatnonzero(scores[first:] == scores[first:].min())
    free = tied[criteria["mncut"][tied] == 0]
    return int(free[-1] if len(free) else tied[0])


def _spreads(points: Array, labels: Indices, k: int) -> Floats:
    """Each part's sum of squared distances to its centroid."""
    from scipy.sparse import csc_array

    nodes = np.arange(len(labels) + 1, dtype=np.int32)
    membership = csc_array((np.ones(len(labels)), labels.view(np.int32), nodes), (k, len(labels)))
    centroids = (membership @ points) / np.bincount(labels)[:, None]
    offsets = points - centroids.astype(points.dtype).take(labels, axis=0)
    return membership @ np.einsum("ij,ij->i", offsets, offsets)


def _ratio(gaps: Floats, scales: Floats) -> Floats:
    """No gap is perfect on any scale, and any other gap is infinite on a scale of zero."""
    with np.errstate(over="ignore"):
        return np.divide(gaps, scales, out=np.where(gaps > 0, np.inf, 0.0), where=scales > 0)
