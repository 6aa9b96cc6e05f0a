"""Rerun the papers' experiments: print their tables in Markdown, and write their plots."""

import argparse
import warnings
from pathlib import Path

from benchmarks.papers import blocks, digits, geometric, phantom, photographs, points
from benchmarks.papers.report import save
from nx_spectralcut import FringeCutWarning

EXPERIMENTS = {
    "blocks": blocks.run,
    "digits": digits.run,
    "geometric": geometric.run,
    "photographs": photographs.run,
    "phantom": phantom.run,
    "builders": points.time_builders,
    "clustering": points.compare_estimators,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--only", choices=EXPERIMENTS, help="run one experiment")
    folder = Path(__file__).parents[2] / "docs" / "images"
    parser.add_argument("--images", type=Path, default=folder, help="the folder for the plots")
    options = parser.parse_args()
    options.images.mkdir(parents=True, exist_ok=True)
    # The experiments ask for the lowest cut, however lopsided.
    warnings.simplefilter("ignore", FringeCutWarning)
    # scikit-learn's "amg" often stops short of its tolerance. Our own Yu-Shi is the control.
    warnings.filterwarnings("ignore", "Exited", module="sklearn")
    for name in [options.only] if options.only else EXPERIMENTS:
        print(f"## {name}\n", flush=True)
        if (figure := EXPERIMENTS[name]()) is not None:
            save(figure, options.images / f"papers-{name}.png")


if __name__ == "__main__":
    main()
