"""Improving a partition: moves of nodes, merges and splits of parts, under one goal."""
