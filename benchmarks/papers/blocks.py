"""Meila and Xu's Figure 3: the choice of k on a noisy block-stochastic matrix."""

from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import brentq

from benchmarks.tables import print_table
from nx_spectralcut import block_stochastic_matrix, mncut, plot, select_k

# What the paper says of its matrix.
SIZES, MEAN_ENTRY, VOLUME_RATIO, K_MAX = (10, 20, 30, 20, 20), 0.057, 15, 12
NOISE_LEVELS = 0.5, 1, 2, 4, 8, 16
MAPPINGS = "meila-shi", "ng-jordan-weiss"
RUNS = 100
TRUTH = np.repeat(range(len(SIZES)), SIZES)
PLOTTED = "gap/bound", "separation", "gap", "gap/eigengap", "distortion/k", "mncut/k", "eigengap"


@cache
def design(seed: int) -> tuple[Any, float]:
    """Random similarities between blocks, and a spread, that fit the paper's description."""
    between = np.triu(np.random.default_rng(seed).random((5, 5)), 1)
    # The smallest block gets the smallest volumes.
    strengths = np.where(np.equal(SIZES, min(SIZES)), 0.5, 1.0)
    means = (between + between.T + 2 * np.eye(5)) * np.outer(strengths, strengths)
    means *= MEAN_ENTRY / np.average(means, weights=np.outer(SIZES, SIZES))

    def excess(spread: float) -> float:
        volumes = block_stochastic_matrix(SIZES, means, spread=spread).sum(axis=1)
        return volumes.max() / volumes.min() - VOLUME_RATIO

    return means, brentq(excess, 1, VOLUME_RATIO)


def matrix(noise: float, seed: int) -> Any:
    means, spread = design(seed)
    return block_stochastic_matrix(SIZES, means, spread=spread, noise=noise, seed=seed)


def run() -> Figure:
    leaving = np.mean([mncut(matrix(0, seed), TRUTH) / len(SIZES) for seed in range(RUNS)])
    print(f"Without noise, a step leaves its block with a mean chance of {leaving:.0%}.\n")
    figure = Figure((11, 3.4), layout="constrained")
    picture, *axes = figure.subplots(1, 3)
    plot.adjacency(matrix(4, 0), TRUTH, picture).set_title("One matrix at ε = 4")
    for mapping, ax in zip(MAPPINGS, axes, strict=True):
        select = partial(select_k, k_max=K_MAX, k_min=2, method=mapping)
        runs = [[select(matrix(noise, seed)) for seed in range(RUNS)] for noise in NOISE_LEVELS]
        choices = {
            name: np.array([[selection.best_k(name) for selection in level] for level in runs])
            for name in runs[0][0].criteria
        }
        print_table(
            [f"`{mapping}`", *(f"ε = {noise}" for noise in NOISE_LEVELS)],
            [
                [f"`{name}`", *map("{:.0%}".format, (ks == len(SIZES)).mean(axis=1))]
                for name, ks in choices.items()
            ],
        )
        for name in PLOTTED:
            width = 3 if name == PLOTTED[0] else 1
            ax.semilogx(NOISE_LEVELS, choices[name].mean(axis=1), label=name, linewidth=width)
        ax.set(title=mapping, xlabel="noise ε", ylabel="mean chosen k", ylim=(1.5, 7))
        ax.set_xticks(NOISE_LEVELS, map(str, NOISE_LEVELS))
        ax.minorticks_off()
    axes[0].legend(frameon=False, ncols=2, fontsize=9, loc="upper left")
    return figure
