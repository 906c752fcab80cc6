"""A table as the bytes of a file, and back."""

import io

import polars as pl


def saved(table: pl.DataFrame, kind: str) -> bytes:
    out = io.BytesIO()
    if kind == "csv":
        table.write_csv(out)
    elif kind == "parquet":
        table.write_parquet(out)
    else:
        table.write_ipc_stream(out)
    return out.getvalue()


def loaded(reply: bytes, kind: str) -> pl.DataFrame:
    if kind == "csv":
        return pl.read_csv(reply)
    return pl.read_parquet(reply) if kind == "parquet" else pl.read_ipc_stream(reply)
