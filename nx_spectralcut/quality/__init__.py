"""Scores of a partition, and what the spectrum proves about them."""
