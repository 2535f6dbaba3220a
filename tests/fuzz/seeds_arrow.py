"""Small Arrow streams, of each type that the reader takes and of some that it refuses."""

from pathlib import Path

import pyarrow as pa

from support.arrow_samples import READABLE, REFUSED
from support.finelog_rpc import arrow_stream


def seeds(folder: Path) -> None:
    tables = {name: pa.table({"a": array}) for name, array in (READABLE | REFUSED).items()}
    tables["all"] = pa.concat_tables([pa.table(READABLE)] * 2)
    for name, table in tables.items():
        (folder / f"{name}.arrows").write_bytes(arrow_stream(table))
