"""Refusal of requests that cannot fit in memory."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import networkx as nx

# Smaller requests fit anywhere, and are not worth the system calls.
ALWAYS_FITS = 2**27
# psutil reports the host's memory, even inside a container or a batch job.
_OWN_GROUPS, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The file that holds the limit, by the group's controller: cgroup v2 names none.
_LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


def memory_limit() -> float:
    """Bytes that this process may use: the least of RAM, its container's and its own limit."""
    import psutil

    limits = [psutil.virtual_memory().total, *_group_limits()]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def _group_limits() -> Iterator[int]:
    """The limits of this process's control groups and those above. A container has the topmost."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            for controller in _LIMIT_FILES.keys() & controllers.split(","):
                for folder in group, *group.parents:
                    with suppress(OSError, ValueError):  # "max" is no limit.
                        file = _GROUPS / controller / folder / _LIMIT_FILES[controller]
                        yield int(file.read_text())


def require_memory(size: float, purpose: str, alternative: str) -> None:
    """Raise unless `size` bytes can fit. The message names `purpose` and `alternative`."""
    if size > ALWAYS_FITS and size > (limit := memory_limit()):
        raise nx.NetworkXError(
            f"{purpose} would need about {size / 1e9:,.1f} GB of memory, "
            f"and the limit here is {limit / 1e9:,.1f} GB; {alternative}"
        )


def require_more_memory(size: float, purpose: str, alternative: str) -> None:
    """The same for `size` bytes on top of what the process holds now."""
    if size > ALWAYS_FITS:
        import psutil

        require_memory(size + psutil.Process().memory_info().rss, purpose, alternative)
