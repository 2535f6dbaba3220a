"""Builds synthetic Zephyr runs, and reads the stages of a JSON report."""

from collections.abc import Sequence

from support.program import Abscope
from support.synthetic import MAP, REDUCE, Rows

STEADY = [10.0, 10.1, 9.9, 10.0, 10.2, 9.8, 10.0, 10.0]


def scaled(factor: float, cpus: Sequence[float] = tuple(STEADY)) -> list[float]:
    return [cpu * factor for cpu in cpus]


def run_id(number: int, name: str = "") -> str:
    """Higher numbers are later runs."""
    stamp = f"20260715-06{number // 60:02}{number % 60:02}-{number:08x}"
    return f"{name}-{stamp}" if name else stamp


A, B = run_id(1), run_id(2)


class Bench(Rows):
    """Rows that can be compared as they stand."""

    def __init__(self, abscope: Abscope) -> None:
        super().__init__()
        self.abscope = abscope

    def add_run(self, run: str, map_factor: float = 1, reduce_factor: float = 1) -> str:
        self.add_stage(run, MAP, scaled(map_factor))
        self.add_stage(run, REDUCE, scaled(reduce_factor), items=1)
        return run

    def source(self) -> tuple[str, str]:
        return "--source", str(self.export(self.abscope.folder / "rows"))

    def compare(self, *options: str, baseline: str = A, treatment: str = B) -> dict:
        return self.abscope.compare(*self.source(), *options, baseline, treatment)

    def row(self, *options: str, **arms: str) -> dict:
        """The comparison's only stage."""
        (row,) = self.compare(*options, **arms)["stages"]
        return row


def stage(comparison: dict, name: str, pipeline: str | None = None) -> dict:
    (row,) = (
        row
        for row in comparison["stages"]
        if row["stage"] == name and pipeline in (None, row["pipeline"])
    )
    return row


def verdicts(comparison: dict) -> dict[str, str]:
    return {row["stage"]: row["verdict"] for row in comparison["stages"]}


def notes(holder: dict) -> str:
    return "\n".join(holder["notes"])
