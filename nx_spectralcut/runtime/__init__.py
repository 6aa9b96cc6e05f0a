"""What every layer shares: compilation, threads, memory, progress and optional imports."""
