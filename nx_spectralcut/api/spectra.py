"""Eigenpairs of a snapshot, which keeps them for later calls."""

from typing import Any

from nx_spectralcut.adapters.snapshot import SpectralGraph
from nx_spectralcut.graph.record import Graph
from nx_spectralcut.runtime.seeds import as_generator, as_integer
from nx_spectralcut.spectrum.eigenpairs import Eigenpairs, lowest_eigenpairs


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
    known_request, pairs = snapshot.spectra.get(slot, (None, None))
    if known_request != request:
        pairs = lowest_eigenpairs(graph, count, rng=as_generator(seed), **options)
        snapshot.spectra[slot] = request, pairs
    return pairs
