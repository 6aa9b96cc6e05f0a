"""Eigenpairs of a snapshot, which keeps them for later calls."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.quality.routing.ascent import routed_eigenpairs
from nx_spectralcut.runtime.seeds import as_generator, as_integer
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs, lowest_eigenpairs

Answer = TypeVar("Answer")


def remembered_eigenpairs(
    snapshot: SpectralGraph, graph: Graph, count: int, seed: Any, **options: Any
) -> Eigenpairs:
    """`lowest_eigenpairs` of `graph`, which is the snapshot without its isolated nodes.

    Only the very same request is answered from memory, so no answer depends on earlier calls.
    All eigenvalues are kept, but only the latest vectors.
    """
    seed = as_integer(seed)
    request = count, seed, *sorted(options.items())
    slot = "vectors" if options.get("with_vectors", True) else request
    rng = as_generator(seed)
    return _remembered(
        snapshot, slot, request, lambda: lowest_eigenpairs(graph, count, rng=rng, **options)
    )


def remembered_routed_eigenpairs(
    snapshot: SpectralGraph, graph: Graph, k: int, seed: Any
) -> Eigenpairs | None:
    """`routed_eigenpairs` in the same way. Only the latest are kept."""
    seed = as_integer(seed)
    return _remembered(
        snapshot, "routed", (k, seed), lambda: routed_eigenpairs(graph, k, as_generator(seed))
    )


def _remembered(
    snapshot: SpectralGraph, slot: Hashable, request: Hashable, solve: Callable[[], Answer]
) -> Answer:
    known_request, answer = snapshot.spectra.get(slot, (None, None))
    if known_request != request:
        answer = solve()
        snapshot.spectra[slot] = request, answer
    return answer
