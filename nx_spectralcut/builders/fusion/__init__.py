"""Features, layers and times, each turned into one sparse graph. Nodes are row numbers here."""
