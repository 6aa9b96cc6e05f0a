"""Coarsening, shared by the eigensolver and the multilevel solver."""
