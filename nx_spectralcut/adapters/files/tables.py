"""Delimited text and typed tables as numbered rows, for edge lists, matrices and partitions."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import filterfalse, islice, takewhile
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.columns import split_columns
from nx_spectralcut.adapters.files.source import line_error, lines
from nx_spectralcut.adapters.files.values import is_number
from nx_spectralcut.adapters.libraries import is_missing

Row = tuple[int, list[str]]  # A line's number and its cells.

WHITESPACE = " "
SAMPLE_ROWS = 200
# In order of precedence: a semicolon table may have commas in every row, but seldom the reverse.
_DELIMITERS = "\t;,|"

# Among names, "#" and "%" also start hashtags and escapes. "sep=;" is a spreadsheet's note.
_SPACED_COMMENT = re.compile(r"[ \t]*[#%]+(?:\s|$)|sep=.\s")
_ANY_COMMENT = re.compile(r"[ \t]*(?:%|#(?!N/A|[A-Z/0]+[!?]))|sep=.\s")  # But not a cell's #REF!.
_NUMBERED_NODES = re.compile(r"\d+[\s,;|]+\d+(?:[\s,;|]|$)")
_ONLY_NUMBERS = re.compile(r"[-+.\deE\s]+$")
_SPACED_DECIMAL_COMMA = re.compile(r"(?:[^\s,;|]+ +){2}-?\d+(?:,\d+)?$")
_QUOTED = re.compile(r'"[^"]*"')
_WRONG_WIDTH = (
    "expected {} fields, found {}: {}; start a title, counts or a note with '# ', "
    "and quote a field that holds the delimiter"
)


class Table:
    """Rows of text, with the delimiter and the form of comments judged from the first ones."""

    def __init__(self, data: bytes, delimiter: str | None = None) -> None:
        if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n\0'):
            raise nx.NetworkXError(f"the delimiter must be one character, not {delimiter!r}")
        self.data = data
        is_numbered = most(map(_NUMBERED_NODES.match, _first_lines(data, _ANY_COMMENT)))
        self.comment = _ANY_COMMENT if is_numbered else _SPACED_COMMENT
        opening = takewhile(self.comment.match, filter(str.strip, lines(data)))
        self.opening_comments = [line.strip().lstrip("#% \t") for line in opening]
        first_lines = _first_lines(data, self.comment)
        self.delimiter = delimiter or _find_delimiter(first_lines)
        # If all rows have as many delimiters, a short one only has blank cells at its end.
        counts = {_QUOTED.sub("", line).count(self.delimiter) for line in first_lines}
        self.is_regular = len(counts) == 1 and self.delimiter != WHITESPACE
        first_rows = islice(self.rows(), SAMPLE_ROWS)
        self.sample = [(line, [cell.strip() for cell in cells]) for line, cells in first_rows]
        if not self.sample:
            raise nx.NetworkXError("the file has only comments and blank rows")

    def rows(
        self, first_line: int = 1, width: int = 0, headings: list[str] | None = None
    ) -> Iterator[Row]:
        """The rows that are neither blank nor the `headings` again, without blank last cells.

        With a `width`, each has that many cells; only under headings, or [], may it stop short.
        """
        may_be_short = headings == [] or (headings and self.delimiter != WHITESPACE)
        is_comment = self.comment.match
        line = first_line  # The current row's first line, the only one that can be a comment.
        numbered = islice(enumerate(lines(self.data), 1), first_line - 1, None)
        kept = ("" if number == line and is_comment(text) else text for number, text in numbered)
        if self.delimiter == WHITESPACE:
            kept = (text.replace("\t", " ") for text in kept)
        reader = csv.reader(kept, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                is_padded = len(cells) >= width and self.delimiter != WHITESPACE
                while cells and not cells[-1].strip():
                    cells.pop()
                if len(cells) != width and cells and width:
                    if len(cells) > width or not (may_be_short or is_padded):
                        raise line_error(line, _WRONG_WIDTH.format(width, len(cells), cells[:6]))
                    cells += [""] * (width - len(cells))
                if cells and cells != headings:
                    yield line, cells
                line = first_line + reader.line_num
        except csv.Error as error:
            raise line_error(line, f"a quote is out of place or left open ({error})") from None


class TypedTable(Table):
    """A pandas, Polars or Arrow table. Its first rows are judged as text, as a file's are."""

    def __init__(self, table: Any, ignored: Collection[Hashable] = ()) -> None:
        kept = [pair for pair in zip(*split_columns(table), strict=True) if pair[0] not in ignored]
        self.names, self.columns = [name for name, _ in kept], [column for _, column in kept]
        self.delimiter, self.opening_comments, self.is_regular = ",", [], True
        self.sample = list(islice(self.rows(), SAMPLE_ROWS))

    def rows(self, first_line: int = 1, width: int = 0, headings: Any = None) -> Iterator[Row]:
        if first_line == 1:
            yield 1, [re.sub(r"__index_level_\d+__|^Unnamed: 0$", "", str(n)) for n in self.names]
        for start in range(0, len(self.columns[0]) if self.columns else 0, SAMPLE_ROWS):
            blocks = (
                getattr(own, "iloc", own)[start : start + SAMPLE_ROWS] for own in self.columns
            )
            values = (own.tolist() if hasattr(own, "iloc") else own.to_pylist() for own in blocks)
            for line, row in enumerate(zip(*values, strict=True), start + 2):
                yield line, ["" if is_missing(cell) else str(cell) for cell in row]


def heading_key(cell: str) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", cell.casefold())


def filled_cells(rows: list[Row], column: int) -> list[str]:
    return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]


def holds_numbers(rows: list[Row], column: int) -> bool:
    """Whether most of its cells are numbers, with either decimal mark."""
    return most(is_number(cell.replace(",", ".")) for cell in filled_cells(rows, column))


def usual_width(rows: list[Row]) -> int:
    counts = Counter(len(cells) for _, cells in rows)
    return max(counts, key=lambda width: (counts[width], width))


def most(matches: Iterable[object]) -> bool:
    found = list(map(bool, matches))
    return 2 * sum(found) > len(found)


def _first_lines(data: bytes, comment: re.Pattern[str]) -> list[str]:
    kept = filterfalse(comment.match, filter(str.strip, lines(data)))
    return [line.strip(" \r\n") for line in islice(kept, SAMPLE_ROWS)]


def _find_delimiter(sample: list[str]) -> str:
    sample = list(map(str.strip, sample))
    numeric = list(filter(_ONLY_NUMBERS.match, sample))
    # No number holds a space, so among numbers a space separates even where tabs do too.
    if 2 * len(numeric) > len(sample) and " " in "".join(numeric):
        return WHITESPACE
    if all(map(_SPACED_DECIMAL_COMMA.match, sample)):
        return WHITESPACE
    sample = [_QUOTED.sub("", line) for line in sample]
    best = max(_DELIMITERS, key=lambda delimiter: sum(delimiter in line for line in sample))
    # The last line decides for a short table under several lines of titles.
    return best if best in sample[-1] or most(best in line for line in sample) else WHITESPACE
