"""Graphs whose edges stay in shards on Dask's workers. Only arrays by node come together.

The graph is contracted until it fits one machine, solved there as any other, and the answer is
refined on the shards. How work is divided depends on the graph alone, never on the workers.
"""
