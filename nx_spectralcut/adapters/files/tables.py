"""Delimited text as numbered rows, for edge lists and for partitions."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

import networkx as nx

from nx_spectralcut.adapters.files.contents import is_number
from nx_spectralcut.adapters.files.source import check_text, line_error, lines

WHITESPACE = " "
# In order of precedence: a semicolon table may have commas in every row, but seldom the reverse.
_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 200

# Among names, "#" and "%" also start hashtags and escapes. "sep=;" is a spreadsheet's note.
_SPACED_COMMENT = r"[ \t]*[#%]+(?:\s|$)|sep=.\s"
_ANY_COMMENT = r"[ \t]*(?:%|#(?!N/A|[A-Z/0]+[!?]))|sep=.\s"  # But not a spreadsheet's #REF!.
_NUMBERED_NODES = re.compile(r"\d+[\s,;|]+\d+(?:[\s,;|]|$)")
_ONLY_NUMBERS = re.compile(r"[-+.\deE\s]+$")
_SPACED_DECIMAL_COMMA = re.compile(r"(?:[^\s,;|]+ +){2}\d+(?:,\d+)?$")
_QUOTED = re.compile(r'"[^"]*"')


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """Rows of text, with the delimiter and the form of comments judged from the first ones."""

    def __init__(self, data: bytes, delimiter: str | None = None) -> None:
        check_text(data)
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise nx.NetworkXError(f"the delimiter must be one character, not {delimiter!r}")
        self.data = data
        unmarked = _first_lines(data, re.compile(_ANY_COMMENT))
        is_numbered = _most(map(_NUMBERED_NODES.match, unmarked))
        self.comment = re.compile(_ANY_COMMENT if is_numbered else _SPACED_COMMENT)
        self.first_lines = _first_lines(data, self.comment)
        self.delimiter = delimiter or _find_delimiter(self.first_lines)
        self.sample = [
            Row(line, [cell.strip() for cell in cells])
            for line, cells in islice(self.rows(), _SAMPLE_ROWS)
        ]
        if not self.sample:
            raise nx.NetworkXError("the file has only comments and blank rows")

    def opening_comments(self) -> list[str]:
        """The comments above the first row, without their marks."""
        opening = takewhile(self.comment.match, filter(str.strip, lines(self.data)))
        return [line.strip().lstrip("#% \t") for line in opening]

    def rows(self, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and cells. Blank rows and blank last cells are left out."""
        is_comment = self.comment.match
        line = first_line  # The current row's first line, the only one that can be a comment.
        numbered = islice(enumerate(lines(self.data), 1), first_line - 1, None)
        kept = ("" if number == line and is_comment(text) else text for number, text in numbered)
        if self.delimiter == WHITESPACE:
            kept = (text.replace("\t", " ") for text in kept)
        reader = csv.reader(kept, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells:
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise line_error(line, f"a quote is out of place or left open ({error})") from None


def heading_key(cell: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.casefold())


def name_key(name: str) -> str:
    """One spelling for names that look alike: accents composed, plain spaces, none at the ends."""
    return unicodedata.normalize("NFC", name.strip()).replace("\N{NO-BREAK SPACE}", " ")


def whole_number(name: str) -> str:
    """The plain digits of a whole number that was saved as 12.0 or 1e+05. Other text stays."""
    if name.isdigit() or not is_number(name) or not float(name).is_integer():
        return name
    return str(int(Decimal(name))) if "." in name or "e" in name.lower() else name


def filled_cells(rows: list[Row], column: int) -> list[tuple[int, str]]:
    return [(line, cells[column]) for line, cells in rows if column < len(cells) and cells[column]]


def holds_numbers(rows: list[Row], column: int) -> bool:
    cells = filled_cells(rows, column)
    return 2 * sum(is_any_number(cell) for _, cell in cells) > len(cells)


def is_any_number(cell: str) -> bool:
    """Whether it is a number with either decimal mark."""
    return is_number(cell.replace(",", "."))


def width_error(line: int, cells: list[str], width: int) -> nx.NetworkXError:
    return line_error(
        line,
        f"expected {width} fields, found {len(cells)}: {cells[:6]}; start a title or a note "
        "with '# ', and put quotes around a field that holds the delimiter",
    )


def _first_lines(data: bytes, comment: re.Pattern[str]) -> list[str]:
    kept = filterfalse(comment.match, filter(str.strip, lines(data)))
    return list(map(str.strip, islice(kept, _SAMPLE_ROWS)))


def _find_delimiter(sample: list[str]) -> str:
    numeric = list(filter(_ONLY_NUMBERS.match, sample))
    # No number holds a space, so among numbers a space separates even where tabs do too.
    if 2 * len(numeric) > len(sample) and " " in "".join(numeric):
        return WHITESPACE
    if all(map(_SPACED_DECIMAL_COMMA.match, sample)):
        return WHITESPACE
    sample = [_QUOTED.sub("", line) for line in sample]
    best = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in sample))
    # The last line decides for a short table under several lines of titles.
    return best if best in sample[-1] or _most(best in line for line in sample) else WHITESPACE


def _most(matches: Iterable[object]) -> bool:
    found = list(map(bool, matches))
    return 2 * sum(found) > len(found)
