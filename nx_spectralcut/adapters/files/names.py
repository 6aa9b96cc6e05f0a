"""Names that are not what they seem: notes among numbers, and second spellings."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from itertools import count

import numpy as np

from nx_spectralcut.adapters.files.contents import Contents
from nx_spectralcut.adapters.files.values import is_number

# A total, a unit or a spreadsheet's error value.
_NOTE = re.compile(r"(?:total|sum|-+|\(.*\)|\[.*\]|#N/A|#[A-Z/0]+[!?])$", re.IGNORECASE)
_CALLER_OF_READ_GRAPH = 6


def name_key(name: str) -> str:
    """One spelling for names that look alike: accents composed, plain spaces, none at the ends."""
    return unicodedata.normalize("NFC", name.strip()).replace("\N{NO-BREAK SPACE}", " ")


def whole_number(name: str) -> str:
    """The plain digits of a whole number that was saved as 12.0 or 1e+05. Other text stays."""
    if name.isdigit() or not is_number(name) or not float(name).is_integer():
        return name
    return str(int(Decimal(name))) if "." in name or "e" in name.lower() else name


def merge_spellings(edges: Contents) -> Contents:
    numbers: dict[str, int] = defaultdict(count().__next__)
    merged = np.array([numbers[name_key(name)] for name in edges.nodes], np.int32)
    names = [edges.nodes[first] for first in np.unique(merged, return_index=True)[1]]
    return replace(edges, nodes=names, sources=merged[edges.sources], targets=merged[edges.targets])


def suspect_names(edges: Contents) -> dict[str, str]:
    """The names that are likely mistakes, each with what is wrong."""
    names = edges.nodes
    if not all(names):
        return {"": "is blank, but an edge needs two nodes"}
    if all(is_number(name) or _NOTE.match(name) for name in names):
        numbers = set(filter(is_number, names))
        notes = set(names) - numbers if 2 * len(numbers) > len(names) else set()
        return dict.fromkeys(notes, "is no number like the others; remove or correct the row") | {
            name: f"and {plain!r} look like one node; write it one way"
            for name in numbers
            if (plain := whole_number(name)) != name and plain in numbers
        }
    # Another node's name after a "#", in a file where no target starts that way.
    is_marked = np.array([name[0] == "#" for name in names])
    if not is_marked.any() or is_marked[edges.targets].any():
        return {}
    suspects = {f"#{name}" for name in names}.intersection(names)
    return dict.fromkeys(suspects, "could be a node or a comment; start a comment with '# '")


def warn_of_letter_case(names: Collection[str], kind: str) -> None:
    """Many kinds of id depend on letter case, so these stay apart; in others it is a slip."""
    spellings: dict[str, str] = {}
    for name in names if _folded(text := "".join(names)) != text else ():
        if (first := spellings.setdefault(_folded(name), name)) != name:
            cause = f"{first!r} and {name!r} differ only in the case or form of their letters"
            warnings.warn(f"{cause}, and are read as two {kind}", stacklevel=_CALLER_OF_READ_GRAPH)
            return


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
