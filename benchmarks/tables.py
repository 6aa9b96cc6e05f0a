"""Markdown tables, printed a row at a time."""

import numpy as np


def header(*titles):
    print()
    row(*titles)
    print("|---" + "|--:" * (len(titles) - 1) + "|")


def row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def print_table(titles, rows):
    header(*titles)
    for cells in rows:
        row(*cells)
    print()


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))
