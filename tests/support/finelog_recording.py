"""The demo's recorded rows, with the types that a server stores."""

import csv
import json
from datetime import datetime

import pyarrow as pa

from support.finelog_jobs import Cluster
from support.finelog_rpc import column_type
from support.program import ROOT

RECORDED = ROOT / "src" / "sources" / "demo" / "recorded"
TABLES = ("execution", "shuffle", "worker", "log", "stage")
LOG_TEXT_COLUMNS = ("key", "source", "data")
PARSERS = {pa.int64(): int, pa.float64(): float, pa.timestamp("ms"): datetime.fromisoformat}


def parse_cell(column: str, text: str) -> object:
    parse = None if column in LOG_TEXT_COLUMNS else PARSERS.get(column_type(column))
    if parse is None:
        return text
    return parse(text) if text else None


def recorded_rows() -> Cluster:
    rows = Cluster()
    for table in TABLES:
        with (RECORDED / f"{table}.csv").open(newline="", encoding="utf-8") as file:
            getattr(rows, table).extend(
                {
                    column: parse_cell(column, text)
                    for column, text in row.items()
                    if column != "seq"
                }
                for row in csv.DictReader(file)
            )
    return rows


def recorded_trials() -> dict[str, list[str]]:
    """Each run's trials, as ids joined by commas, in the order of the demo's picker."""
    return {run["name"]: run["trials"] for run in json.loads((RECORDED / "runs.json").read_text())}
