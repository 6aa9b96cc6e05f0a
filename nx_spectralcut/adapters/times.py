"""A table's column of times, as snapshots."""

import math
import re
from collections.abc import Hashable
from datetime import timedelta
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from nx_spectralcut.adapters.columns import split_columns
from nx_spectralcut.graph.record import Array
from nx_spectralcut.runtime.extras import import_extra

# NumPy's name for each unit, and its spellings. A lone "m" could be minutes or months.
_UNITS = {
    "s": "s|sec|second",
    "m": "min|minute",
    "h": "h|hour",
    "D": "d|day",
    "W": "w|week",
    "M": "mo|month",
    "Y": "y|year",
}
# NumPy's weeks start on Thursdays.
_MONDAY_TO_THURSDAY = np.timedelta64(3, "D")
# In the year 2286. Larger numbers are in some finer unit.
_LATEST_SECOND = 1e10


def read_times(table: Any, time: Hashable, every: Any) -> tuple[Array, list[Any]]:
    """Each row's snapshot, and the ascending times at which the snapshots start."""
    pd = import_extra("pandas", "pandas")
    names, columns = split_columns(table)
    if time not in names:
        raise nx.NetworkXError(f"the table has no column {time!r} of times; it has {names}")
    column = columns[names.index(time)]
    column = column if isinstance(column, pd.Series) else column.to_pandas()
    if every is not None or not getattr(column.dtype, "ordered", False):
        column = _parsed(column, pd)
    if every is not None:
        column = _floored(column, every, pd)
    _refuse(column.isna(), column, "is missing")
    snapshots, times = column.factorize(sort=True)
    return snapshots, times.tolist()


def _parsed(column: Any, pd: Any) -> Any:
    """Numbers, or dates and times as the local clock showed them."""
    _refuse(column.isna(), column, "is missing")
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if column.dtype.kind not in "iufM":
        text = column.astype(str)
        if pd.to_numeric(text[:1], errors="coerce").notna().all():
            column = pd.to_numeric(text, errors="coerce")
        else:
            column = pd.to_datetime(text, errors="coerce", format="ISO8601", utc=True)
        _refuse(column.isna(), text, "cannot be read. Give numbers, or dates like 2024-05-31 14:00")
    if column.dtype.kind == "M":
        return column.dt.tz_localize(None)
    _refuse(np.isinf(column), column, "is not finite")
    return column


def _floored(column: Any, every: Any, pd: Any) -> Any:
    is_dates = column.dtype.kind == "M"
    if isinstance(every, np.timedelta64 | timedelta):
        every = f"{pd.Timedelta(every).total_seconds():.15g}s"
    if isinstance(every, Real) and 0 < float(every) < math.inf and not is_dates:
        # Without the allowance, 0.3 would fall in the interval before 3 * 0.1.
        return (column + 1e-9 * every if isinstance(every, float) else column) // every * every
    for unit, spellings in _UNITS.items():
        if found := re.fullmatch(rf"(?i)([1-9]\d{{0,8}})? ?({spellings})s?", str(every)):
            if not is_dates:
                _refuse(column.abs() > _LATEST_SECOND, column, "is too large to be in seconds")
                column = pd.to_datetime(column, unit="s")
            shift = _MONDAY_TO_THURSDAY * (unit == "W")
            starts = (column.to_numpy() + shift).astype(f"datetime64[{found[1] or 1}{unit}]")
            return pd.Series(starts.astype("datetime64[s]") - shift)
    raise nx.NetworkXError(
        "every must be a span such as '30s', '15min', '1h', '1d', '1w', '3mo' or '1y', or a "
        f"positive number if the times are numbers, not {every!r}"
    )


def _refuse(is_bad: Any, column: Any, fault: str) -> None:
    if is_bad.any():
        ((row, value),) = column[is_bad][:1].items()
        raise nx.NetworkXError(f"the time {value!r} in row {row!r} {fault}")
