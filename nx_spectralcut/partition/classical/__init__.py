"""The classical spectral methods, which round eigenvectors by geometry."""
