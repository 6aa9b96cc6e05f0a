"""``python -m nx_spectralcut.cli``."""

from nx_spectralcut.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
