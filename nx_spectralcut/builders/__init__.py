"""Similarity graphs of points and images, and matrices with known blocks."""
