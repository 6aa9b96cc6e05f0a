"""Translation between users' graphs and arrays: the only code that knows node names."""
