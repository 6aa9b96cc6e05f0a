"""Spectral rounding (Tolliver and Miller): reweighting edges until the graph falls apart."""
