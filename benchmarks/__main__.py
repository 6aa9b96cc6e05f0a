"""Measure cuts, communities, time and memory beside peers, and print Markdown tables."""

import argparse
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np

import nx_spectralcut as sc
from benchmarks import generators, scale

# Each is a module and its function. They are imported when run, as each needs other peers.
SECTIONS = {
    "cuts": "cuts.run",
    "balanced": "balanced.run",
    "stages": "stages.run",
    "classical": "classical.run",
    "bound": "bound.run",
    "routes": "routes.run",
    "routed": "routed.run",
    "choosing-k": "choosing_k.run",
    "communities": "communities.run",
    "communities-stability": "communities.stability",
    "communities-matrices": "communities.matrices",
    "communities-times": "communities.times",
    "communities-generated": "communities.generated",
    "conventions": "communities.conventions",
    "hierarchy": "kinds.hierarchy",
    "memberships": "kinds.memberships",
    "warm-starts": "kinds.warm_starts",
    "signs-and-sides": "kinds.signs_and_sides",
    "features": "fusion.features",
    "feature-times": "fusion.feature_times",
    "layers": "fusion.layers",
    "tracking": "fusion.tracking",
    "local": "local.run",
    "assessment": "assessment.run",
    "interfaces": "interfaces.run",
    "start-up": "interfaces.start_up",
    "scale": "scale.run",
}


def compile_kernels():
    A = generators.geometric(4000, 20, np.random.default_rng(0))
    sc.certify_partition(A, sc.spectral_rounding(A, 4))
    sc.spectral_communities(A)
    sc.multiway_ncut(A, 4, method="meila-shi")
    sc.multiway_ncut(generators.grid(200, 200), 4, max_size=10_300)
    for graph in A, generators.grid(30, 40):
        sc.mncut_lower_bound(graph, 12)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument(
        "sections", nargs="*", default=["cuts"], help=f"any of {', '.join(SECTIONS)}"
    )
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each peer's run")
    parser.add_argument(
        "--edges", type=int, nargs="+", default=[10**6, 10**7, 10**8], help="for scale"
    )
    parser.add_argument(
        "--images", type=Path, default=Path(__file__).parents[1] / "docs" / "images"
    )
    parser.add_argument(
        "--families",
        nargs="+",
        choices=scale.FAMILIES,
        default=list(scale.FAMILIES),
        help="for scale",
    )
    parser.add_argument(
        "--calls", nargs="+", choices=scale.CALLS, default=list(scale.CALLS), help="for scale"
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    # Fringe cuts are wanted here, and peers' convergence is checked directly.
    warnings.simplefilter("ignore")
    compile_kernels()
    for name in options.sections:
        print(f"\n## {name}")
        module, function = SECTIONS[name].split(".")
        getattr(import_module(f"benchmarks.{module}"), function)(options)


if __name__ == "__main__":
    main()
