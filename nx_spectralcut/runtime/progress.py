"""An optional progress bar, which the numerical layers advance without knowing of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nx_spectralcut.runtime.extras import import_extra

_bar: ContextVar[Any] = ContextVar("progress_bar", default=None)


@contextmanager
def progress_bar(title: str, enabled: bool) -> Iterator[None]:
    """Show the steps reported inside the block on standard error, if `enabled`."""
    if not enabled:
        yield
        return
    with import_extra("tqdm.auto", "progress").tqdm(desc=title, unit=" steps") as bar:
        token = _bar.set(bar)
        try:
            yield
        finally:
            _bar.reset(token)


def report_step(stage: str) -> None:
    """Count one step of `stage`. The methods stop on convergence, so there is no total."""
    if (bar := _bar.get()) is not None:
        bar.set_postfix_str(stage, refresh=False)
        bar.update()
