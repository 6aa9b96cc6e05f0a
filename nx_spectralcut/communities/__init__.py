"""Communities: groups that are denser than chance, rather than the lowest cut."""
