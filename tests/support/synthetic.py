"""Synthetic inputs: metrics.json trees and Zephyr's rows."""

import csv
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

MIB = 1 << 20
MAP = "stage0-Map → Scatter"
REDUCE = "stage1-Reduce → Write"


def write_metrics(
    folder: Path,
    metrics: dict[str, Iterable[float]],
    unit: str = "Milliseconds",
    **dimensions: str,
) -> Path:
    """Writes one metrics.json in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    lists = {name: {"unit": unit, "values": list(values)} for name, values in metrics.items()}
    path = folder / "metrics.json"
    path.write_text(json.dumps({"dimensions": dimensions, "metrics": lists}))
    return path


def write_csv(path: Path, rows: Sequence[dict]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


@dataclass
class Rows:
    """Rows as Zephyr writes them, one list a namespace. Each new row comes later than the last."""

    now: datetime = datetime(2026, 7, 15, 5, 0)
    stage: list[dict] = field(default_factory=list)
    worker: list[dict] = field(default_factory=list)
    execution: list[dict] = field(default_factory=list)
    log: list[dict] = field(default_factory=list)

    def tick(self) -> datetime:
        self.now += timedelta(milliseconds=10)
        return self.now

    def add_execution(
        self, run: str, job: str, plan: Sequence[str] = (MAP, REDUCE), shards: int = 8
    ) -> None:
        stages = [{"stage_name": name, "stage_type": "map_worker"} for name in plan]
        self.execution.append(
            {
                "execution_id": run,
                "root_job_id": job,
                "coordinator_job_id": f"{job}/coord",
                "ts": self.tick(),
                "input_shards": shards,
                "stages_json": json.dumps(stages),
            }
        )

    def add_attempt(
        self,
        run: str,
        stage: str,
        shard: int,
        cpu: float,
        status: str = "END",
        items: int = 100,
        peak: int = 200 * MIB,
    ) -> None:
        """With the status RUNNING, the attempt has no final row."""
        attempt = f"{len(self.worker):032x}"
        for row_status, share in (("START", 0), ("RUNNING", 0.5), (status, 1)):
            self.worker.append(
                {
                    "execution_id": run,
                    "stage_name": stage,
                    "shard_idx": shard,
                    "attempt_id": attempt,
                    "status": row_status,
                    "ts": self.tick(),
                    "items": int(items * share),
                    "bytes_processed": int(items * share) * 10,
                    "cpu_time_total": float(cpu * share),
                    "mem_current_bytes": int(peak * share),
                    "mem_peak_bytes": int(peak * share),
                }
            )

    def add_stage_row(self, run: str, stage: str, cpu: float, **columns: object) -> None:
        self.stage.append(
            {
                "execution_id": run,
                "stage_name": stage,
                "status": "END",
                "ts": self.tick(),
                "elapsed": 10.0,
                "items": 800,
                "bytes_processed": 8000,
                "total_shards": 8,
                "cpu_time_total": float(cpu),
                "mem_peak_bytes_max": 200 * MIB,
            }
            | columns
        )

    def add_stage(
        self, run: str, stage: str, cpus: Sequence[float], items: int = 100, peak: int = 200 * MIB
    ) -> None:
        """A clean stage: a shard for each of `cpus`, with `items` each, and its END row."""
        for shard, cpu in enumerate(cpus):
            self.add_attempt(run, stage, shard, cpu, items=items, peak=peak)
        self.add_stage_row(
            run,
            stage,
            sum(cpus),
            items=items * len(cpus),
            bytes_processed=items * len(cpus) * 10,
            total_shards=len(cpus),
            mem_peak_bytes_max=peak,
        )

    def add_log(self, job: str, text: str, level: int = 4) -> None:
        epoch_ms = (self.tick() - datetime(1970, 1, 1)) // timedelta(milliseconds=1)
        for line in text.splitlines():
            self.log.append(
                {
                    "key": f"{job}/coord/0:0",
                    "source": "stderr",
                    "data": line,
                    "epoch_ms": epoch_ms,
                    "level": level,
                }
            )

    def export(self, folder: Path) -> Path:
        for name in ("stage", "worker", "execution", "log"):
            if rows := getattr(self, name):
                write_csv(folder / f"{name}.csv", rows)
        return folder
