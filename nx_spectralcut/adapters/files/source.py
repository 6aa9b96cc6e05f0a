"""A file's bytes and lines, within limits that keep a small file from filling memory."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx

from nx_spectralcut.graph.validation import check_size
from nx_spectralcut.runtime.memory import require_memory

# Edge lists shrink about 4 times when compressed, and XML about 30 times.
MAX_EXPANSION = 200
FREE_EXPANSION = 16_000_000
# Formats that state a node count can declare isolated nodes without spending a byte on them.
FREE_NODES = 10_000_000

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_CHUNK = 2**22
# The least that any reader needs for each byte: the text, its fields and the graph's arrays.
_MEMORY_PER_BYTE = 4


def line_error(line: int, cause: str) -> nx.NetworkXError:
    return nx.NetworkXError(f"line {line}: {cause}")


@contextmanager
def naming_file(path: Path) -> Iterator[None]:
    """Start the message of any failure to read with the file's name."""
    try:
        yield
    except nx.NetworkXError as error:
        raise nx.NetworkXError(f"{path}: {error}") from error.__cause__
    except MemoryError:
        raise nx.NetworkXError(f"{path}: there is not enough memory to read it") from None


@contextmanager
def library_errors(format_name: str) -> Iterator[None]:
    """Restate what another library's reader raises on a damaged file, which can be any type."""
    try:
        yield
    except (nx.NetworkXError, MemoryError):
        raise
    except Exception as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        cause = " ".join(str(cause).split())
        raise nx.NetworkXError(f"not a valid {format_name} file: {cause}") from error


def format_suffix(path: Path) -> str:
    """The extension that names the format: ``.csv`` for ``edges.CSV.gz``."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in _DECOMPRESSORS else name.suffix


def read_bytes(path: Path) -> bytes:
    """The file's content, decompressed and without a byte-order mark."""
    check_memory(path.stat().st_size, _MEMORY_PER_BYTE)
    data = path.read_bytes()
    if decompressor := _DECOMPRESSORS.get(path.suffix.lower()):
        expanded = io.BytesIO()
        try:
            with decompressor(io.BytesIO(data)) as stream:
                while chunk := stream.read(_CHUNK):
                    expanded.write(chunk)
                    check_expansion(len(data), expanded.tell())
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise nx.NetworkXError(f"not a valid {path.suffix} file: {error}") from error
        data = expanded.getvalue()
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise nx.NetworkXError("the file is empty")
    return data


def as_utf8(data: bytes, encoding: str | None) -> bytes:
    """Text in `encoding`, or else in UTF-8, as UTF-8."""
    try:
        if encoding or not data.isascii():
            data = data.decode(encoding or "utf-8").removeprefix("\ufeff").encode()
        position = data.find(b"\0")
    except UnicodeDecodeError as error:
        position = error.start
    except (LookupError, UnicodeError):
        raise nx.NetworkXError(f"there is no text encoding {encoding!r}") from None
    if position >= 0:
        raise line_error(
            line_at(data, position),
            f"this is not {encoding or 'UTF-8'} text; name its encoding, such as "
            "encoding='cp1252' or encoding='utf-16' for a file from Windows",
        )
    return data


def line_at(data: bytes, position: int) -> int:
    """The number of the line that holds the byte at `position`."""
    feeds, returns, both = (data.count(end, 0, position) for end in (b"\n", b"\r", b"\r\n"))
    return 1 + feeds + returns - both


def lines(data: bytes) -> Iterator[str]:
    """The lines of text in UTF-8, each with its own line end."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def check_memory(size: int, memory_per_byte: int) -> None:
    require_memory(
        size * memory_per_byte, f"reading {size:,} bytes", "use a machine with more memory"
    )


def check_expansion(compressed: int, expanded: int) -> None:
    if expanded > max(FREE_EXPANSION, MAX_EXPANSION * compressed):
        raise nx.NetworkXError(
            f"it expands to over {FREE_EXPANSION // 10**6} MB and over {MAX_EXPANSION} times its "
            "size, which is the limit; if you trust it, store it without compression"
        )
    check_memory(expanded, _MEMORY_PER_BYTE)


def check_declared_nodes(node_count: int, file_size: int) -> None:
    if node_count > FREE_NODES + file_size:
        raise nx.NetworkXError(
            f"it declares {node_count:,} nodes in {file_size:,} bytes; "
            f"the limit is {FREE_NODES:,} nodes, plus one for each byte"
        )
    check_size(node_count, 0)
