"""Records that print as a table, and show as one in a notebook."""

from collections.abc import Mapping, Sequence
from html import escape
from numbers import Integral, Real
from typing import Any

_MOST_ROWS = 60


class Tabular:
    """The base of such a record. As a dataclass, it needs ``repr=False``."""

    def _table(self) -> tuple[str, Mapping[str, Sequence[Any] | Any]]:
        """A caption, which may be empty or have several lines, and the columns by their titles."""
        raise NotImplementedError

    def __repr__(self) -> str:
        caption, rows = self._texts()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.rjust, row, widths)).rstrip() for row in rows)
        return "\n".join([*caption, *lines])

    def _repr_html_(self) -> str:
        caption, rows = self._texts()
        head, *body = (
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for tag, row in zip(["th", *["td"] * len(rows)], rows, strict=False)
        )
        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in caption)
        return f"{paragraphs}<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"

    def _texts(self) -> tuple[list[str], list[list[str]]]:
        caption, columns = self._table()
        values = list(zip(*columns.values(), strict=True))
        rows = [list(columns), *(list(map(as_cell, row)) for row in values[:_MOST_ROWS])]
        if len(values) > _MOST_ROWS:
            rows.append([f"{len(values) - _MOST_ROWS:,} more", *[""] * (len(columns) - 1)])
        return caption.splitlines(), rows


def as_cell(value: object) -> str:
    """Integers with commas, other numbers to four digits, and anything else as it prints."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return str(value)
    return f"{value:,}" if isinstance(value, Integral) else f"{value:.4g}"
