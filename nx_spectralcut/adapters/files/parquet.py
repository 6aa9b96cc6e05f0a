"""Parquet files, and folders of them as PyArrow lists them."""

from pathlib import Path
from typing import Any

import networkx as nx

from nx_spectralcut.adapters.files.source import check_memory, library_errors, naming_file
from nx_spectralcut.runtime.extras import import_extra
from nx_spectralcut.runtime.threads import thread_count

# Row groups are read together up to about this many rows.
_ROWS_PER_PIECE = 2**22
_BYTES_PER_CELL = 16


def read_file(data: bytes) -> Any:
    arrow, parquet = (import_extra(name, "files") for name in ("pyarrow", "pyarrow.parquet"))
    with library_errors("Parquet"):
        file = parquet.ParquetFile(arrow.BufferReader(data))
        check_memory(file.metadata.num_rows * file.metadata.num_columns, _BYTES_PER_CELL)
        return file.read(use_threads=thread_count() > 1)


def read_folder(path: Path) -> Any:
    pieces, schema = list_folder(path)
    check_memory(sum(piece.count_rows() for piece in pieces) * len(schema), _BYTES_PER_CELL)
    tables = [read_piece(piece, schema) for piece in pieces]
    return import_extra("pyarrow", "files").concat_tables(tables)


def list_folder(path: Path) -> tuple[list[Any], Any]:
    """The pieces of the files that have rows, and the types that hold the columns of them all."""
    arrow, dataset = (import_extra(name, "files") for name in ("pyarrow", "pyarrow.dataset"))
    source, files = str(path.resolve(strict=True)), []
    # Given a schema, it opens no file. Folders such as year=2020 are columns.
    for file in dataset.dataset(source, arrow.schema([]), "parquet").get_fragments():
        with naming_file(Path(file.path).relative_to(source)), library_errors("Parquet"):
            files += [file.path] if file.metadata.num_rows else []
    if not files:
        raise nx.NetworkXError("the folder has no Parquet files with rows")
    with library_errors("Parquet"):
        whole = dataset.dataset(files, None, "parquet", None, "hive", partition_base_dir=source)
    files = list(whole.get_fragments())
    columns = [{*filter(_is_data, file.physical_schema.names)} for file in files]
    for file, own in zip(files, columns, strict=True):
        for name in sorted(set().union(*columns) - own):
            raise nx.NetworkXError(f"{file.path} lacks the column {name!r}, which others have")
    schemas = [_plain(file.physical_schema, columns[0]) for file in files]
    schemas.append(_plain(whole.schema, {*filter(_is_data, whole.schema.names)} - columns[0]))
    try:
        schema = arrow.unify_schemas(schemas, promote_options="permissive")
    except arrow.ArrowException as error:
        raise nx.NetworkXError(f"its files have columns of different types: {error}") from None
    pieces = []
    for file in files:
        groups = range(file.num_row_groups)
        step = max(1, len(groups) * _ROWS_PER_PIECE // file.metadata.num_rows)
        pieces += [file.subset(row_group_ids=groups[at : at + step]) for at in groups[::step]]
    return pieces, schema


def read_piece(piece: Any, schema: Any, columns: list[str] | None = None) -> Any:
    with naming_file(Path(piece.path)), library_errors("Parquet"):
        return piece.to_table(schema=schema, columns=columns, use_threads=thread_count() > 1)


def _is_data(name: str) -> bool:
    return not name.startswith(("__index_level_", "__null_dask_index__"))


def _plain(schema: Any, names: set[str]) -> Any:
    """The fields with these `names`, without dictionaries or pandas' notes."""
    kept = (field for field in schema if field.name in names)
    types = {
        own.name: own.type.value_type if hasattr(own.type, "index_type") else own.type
        for own in kept
    }
    return import_extra("pyarrow", "files").schema(types)
