"""How often each rule finds the number of clusters, on families with a known answer."""

from functools import partial

import networkx as nx
import numpy as np
from scipy import sparse
from sklearn import datasets

import nx_spectralcut as sc
from benchmarks.papers import blocks
from benchmarks.tables import header, row

K_MAX, DRAWS = 20, 20


def centres(k, dimensions, spacing, rng):
    """Random points, of which the nearest two are `spacing` apart."""
    found = rng.normal(size=(1, dimensions))
    while len(found) < k:
        trials = rng.normal(size=(4, dimensions))
        gaps = np.linalg.norm(trials[:, None] - found, axis=2).min(axis=1)
        found = np.vstack([found, trials[gaps.argmax()]])
    distances = np.linalg.norm(found[:, None] - found, axis=2)
    return found * spacing / distances[distances > 0].min()


def mixture(rng, dimensions, spacing, sizes=(60, 300), draw=None):
    k, size = rng.integers(2, 11), rng.integers(*sizes)
    draw = draw or (lambda size, dimensions: rng.normal(size=(size, dimensions)))
    points = [centre + draw(size, dimensions) for centre in centres(k, dimensions, spacing, rng)]
    return np.vstack(points), k


def neighbours(points, k, **options):
    return sc.graph_from_points(points, **options), k


def integer(rng):
    return int(rng.integers(2**31))


def equal_blocks(rng):
    k, size = rng.integers(2, 11), rng.integers(10, 60)
    between = rng.choice([0.01, 0.1, 0.5])
    return np.kron(between + (1 - between) * np.eye(k), np.ones((size, size))), k


def noisy_blocks(noise, rng):
    return blocks.matrix(noise, integer(rng)), len(blocks.SIZES)


def gaussians(dimensions, spacing, rng):
    return neighbours(*mixture(rng, dimensions, spacing))


def gaussian_kernel(rng):
    points, k = mixture(rng, rng.choice([2, 5, 10]), 7, (30, 80))
    return neighbours(points, k, n_neighbors=None, scale=rng.uniform(1, 3))


def moons_or_circles(rng):
    size, seed = int(rng.integers(400, 2000)), integer(rng)
    if seed % 2:
        return neighbours(datasets.make_moons(size, noise=0.07, random_state=seed)[0], 2)
    return neighbours(datasets.make_circles(size, noise=0.05, factor=0.5, random_state=seed)[0], 2)


def moons_and_blobs(rng):
    k, seed = rng.integers(1, 7), integer(rng)
    moons = datasets.make_moons(int(rng.integers(400, 1500)), noise=0.07, random_state=seed)[0]
    blobs = [rng.normal([3 + place, 0], 0.12, (rng.integers(40, 200), 2)) for place in range(k)]
    return neighbours(np.vstack([moons, *blobs]), k + 2)


def cliques(rng):
    k = int(rng.integers(2, 16))
    return nx.ring_of_cliques(k, int(rng.integers(4, 9))), k


def planted(rng):
    k, size = int(rng.integers(2, 11)), int(rng.integers(40, 150))
    between = rng.uniform(1, 5) / (size * (k - 1))
    return nx.planted_partition_graph(k, size, 14 / size, between, seed=integer(rng)), k


def one_gaussian(rng):
    return neighbours(rng.normal(size=(rng.integers(100, 2000), rng.choice([2, 3, 10, 50]))), 1)


def one_box(rng):
    dimensions = rng.choice([2, 3, 5])
    points = rng.random((rng.integers(100, 2000), dimensions)) * rng.uniform(1, 3, dimensions)
    return neighbours(points, 1)


def random_graph(rng):
    size = int(rng.integers(60, 600))
    return nx.gnm_random_graph(size, int(size * rng.uniform(3, 12)), seed=integer(rng)), 1


def stretched(rng):
    def draw(size, dimensions):
        rotation = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0]
        return rng.normal(size=(size, dimensions)) * np.geomspace(1.5, 0.4, dimensions) @ rotation

    return neighbours(*mixture(rng, rng.choice([2, 4, 8]), 8, draw=draw))


def unequal(rng):
    def draw(size, dimensions):
        return rng.normal(0, rng.uniform(0.3, 1.3), (rng.integers(30, 600), dimensions))

    return neighbours(*mixture(rng, rng.choice([2, 4, 20]), 7, draw=draw))


def heavy_tails(rng):
    def draw(size, dimensions):
        return rng.standard_t(4, (size, dimensions))

    return neighbours(*mixture(rng, rng.choice([3, 6, 12]), 8, draw=draw))


def spirals(rng):
    k, size = rng.integers(2, 5), rng.integers(400, 900)
    radii = np.sqrt(rng.uniform(0.1, 1, (k, size)))
    arms = (radii * np.exp(1j * (5 * radii + 2 * np.pi * np.arange(k)[:, None] / k))).ravel()
    return neighbours(np.c_[arms.real, arms.imag] + rng.normal(0, 0.025, (k * size, 2)), k)


def topics(rng):
    k, size = rng.integers(2, 11), rng.integers(50, 200)
    chances = 0.6 * rng.dirichlet(np.ones(200)) + 0.4 * rng.dirichlet(np.full(200, 0.1), k)
    counts = rng.multinomial(80, chances.repeat(size, axis=0))
    return neighbours(counts / np.linalg.norm(counts, axis=1, keepdims=True), k)


def unequal_degrees(rng):
    k = rng.integers(2, 11)
    truth = np.repeat(range(k), rng.integers(40, 200, k))
    activity, is_inside = 1 + rng.pareto(2.5, len(truth)), truth[:, None] == truth
    chances = np.where(is_inside, 6 / is_inside.sum(axis=1), 1 / len(truth))
    upper = np.triu(rng.random(chances.shape) < chances * np.outer(activity, activity), 1)
    return sparse.csr_array(upper + upper.T, dtype=float), k


def correlations(rng):
    k = rng.integers(2, 11)
    signals = rng.normal(size=(k, 150)).repeat(rng.integers(15, 50, k), axis=0)
    noise = rng.normal(size=signals.shape) * rng.uniform(0.7, 1.5, (len(signals), 1))
    return np.triu(np.abs(np.corrcoef(signals + noise)), 1), k


def one_surface(rng):
    size, seed = int(rng.integers(500, 2500)), integer(rng)
    if seed % 2:
        return neighbours(datasets.make_s_curve(size, noise=0.05, random_state=seed)[0], 1)
    points = rng.normal(size=(size, 3))
    return neighbours(points / np.linalg.norm(points, axis=1, keepdims=True), 1)


def one_skewed_cloud(rng):
    shape = rng.integers(200, 2000), rng.choice([2, 5, 20])
    return neighbours(rng.lognormal(0, 0.7, shape), 1)


def one_network(rng):
    size, seed = int(rng.integers(100, 1000)), integer(rng)
    if seed % 2:
        return nx.barabasi_albert_graph(size, 3, seed=seed), 1
    return nx.connected_watts_strogatz_graph(size, 8, 0.2, seed=seed), 1


# The default rule was designed on these,
DESIGN = {
    "Equal blocks": equal_blocks,
    "The paper's blocks, ε = 4": partial(noisy_blocks, 4),
    "The paper's blocks, ε = 8": partial(noisy_blocks, 8),
    "Gaussians in 2 dimensions": partial(gaussians, 2, 6),
    "Gaussians in 10 dimensions": partial(gaussians, 10, 5),
    "Gaussians, all pairs": gaussian_kernel,
    "Moons and circles": moons_or_circles,
    "Moons beside blobs": moons_and_blobs,
    "Rings of small cliques": cliques,
    "Planted partitions": planted,
    "One Gaussian": one_gaussian,
    "One box": one_box,
    "One random graph": random_graph,
}
# and first run on these once it was fixed.
SET_ASIDE = {
    "Stretched Gaussians": stretched,
    "Unequal sizes and densities": unequal,
    "Heavy tails": heavy_tails,
    "Spirals": spirals,
    "Word counts": topics,
    "Blocks with hubs": unequal_degrees,
    "Correlations": correlations,
    "One surface": one_surface,
    "One skewed cloud": one_skewed_cloud,
    "One small world or scale-free graph": one_network,
}
RULES = "separation", "gap/bound", "gap/eigengap", "eigengap"


def choices(G, seed=0):
    selection = sc.select_k(G, min(K_MAX, len(sc.SpectralGraph(G)) // 2), seed=seed)
    return np.array([selection.best_k(rule) for rule in RULES])


def compare(title, families):
    header(title, *(f"`{rule}`" for rule in RULES), "Worst miss")
    shares = []
    for number, (name, draw) in enumerate(families.items()):
        cases = [draw(np.random.default_rng([1, number, seed])) for seed in range(DRAWS)]
        chosen = np.array([choices(G) for G, _ in cases])
        truth = np.array([k for _, k in cases])
        shares.append((chosen == truth[:, None]).mean(axis=0))
        worst = np.abs(chosen[:, 0] - truth).argmax()
        miss = f"{chosen[worst, 0]} for {truth[worst]}" if shares[-1][0] < 1 else ""
        row(name, *map("{:.0%}".format, shares[-1]), miss)
    row("All", *map("{:.0%}".format, np.mean(shares, axis=0)), "")


def labelled_points(folder):
    """Any NAME.points.npy under `folder`, with its NAME.labels.npy."""
    for path in sorted(folder.rglob("*.points.npy")):
        name = path.name.removesuffix(".points.npy")
        yield name, np.load(path), np.load(path.with_name(f"{name}.labels.npy"))


def run(options):
    compare("Set aside", SET_ASIDE)
    compare("Used in the design", DESIGN)
    header("Points", "Classes", *(f"`{rule}`" for rule in RULES))
    for name, points, classes in labelled_points(options.data):
        row(name, len(set(classes)), *choices(sc.graph_from_points(points)))
