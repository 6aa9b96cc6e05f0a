"""Imports run one way."""

import ast
from pathlib import Path

import pytest

import nx_spectralcut

LAYERS = [
    {"runtime"},
    {"graph"},
    {"coarsening"},
    {"spectrum"},
    {"quality"},
    {"partition"},
    {"communities"},
    {"sharded"},
    {"adapters"},
    {"api", "builders"},
    {"backend", "plugin", "plot", "estimator"},
    {"cli"},
]
RANKS = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
ROOT = Path(nx_spectralcut.__file__).parent
MODULES = sorted(set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"})


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, layer, *_ = f"{prefix}{alias.name}.".split(".")
                if package == "nx_spectralcut" and layer != "__version__":
                    # The package's own exports are the API.
                    yield layer if layer in RANKS else "api"


def test_imports_run_downward():
    upward = [
        (str(path.relative_to(ROOT)), layer)
        for path in MODULES
        for layer in imported_layers(path)
        if RANKS[layer] > RANKS[path.relative_to(ROOT).parts[0].removesuffix(".py")]
    ]
    assert len(MODULES) > len(RANKS)
    assert not upward


@pytest.mark.parametrize("name", [*nx_spectralcut.__all__, "SpectralCut", "plot"])
def test_editors_see_every_lazy_export(name):
    assert getattr(nx_spectralcut, name).__doc__
    assert f"import {name} as {name}" in (ROOT / "__init__.py").read_text(encoding="utf-8")
