"""Graphs and partitions in files."""

from nx_spectralcut.adapters.files.reading import read_graph

__all__ = ["read_graph"]
