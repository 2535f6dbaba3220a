"""Synthetic jobs of many executions, with the tables that Iris and newer Zephyr add."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from support.synthetic import MAP, REDUCE, Rows, write_csv


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


@dataclass
class Cluster(Rows):
    """Each execution's id holds the time at which it starts, and it has its own coordinator."""

    shuffle: list[dict] = field(default_factory=list)
    task_event: list[dict] = field(default_factory=list)
    task_state: list[dict] = field(default_factory=list)

    def export(self, folder: Path) -> Path:
        if self.shuffle:
            write_csv(folder / "shuffle.csv", self.shuffle)
        return super().export(folder)

    def announce(self, job: str, name: str = "step") -> str:
        self.now += timedelta(seconds=1)
        run = f"{name}-{self.now:%Y%m%d-%H%M%S}-{len(self.log):08x}"
        self.add_log(job, f"Starting dedicated Zephyr pipeline {run}", level=2)
        self.log[-1]["key"] = f"{job}/0:0"
        return run

    def begin(self, job: str, name: str = "step", shards: int = 2) -> str:
        run = self.announce(job, name)
        self.add_execution(run, job, shards=shards)
        self.execution[-1]["coordinator_job_id"] = f"{job}/{run[-8:]}/coord"
        return run

    def add_input(self, run: str, shard: int, rows: int | None, attempt: int = 0) -> None:
        self.shuffle.append(
            {
                "execution_id": run,
                "stage_name": REDUCE,
                "target_shard": shard,
                "attempt": attempt,
                "input_rows": rows,
                "payload_bytes": rows and rows * 10,
                "num_sources": rows and 2,
                "ts": self.tick(),
            }
        )

    def finish(
        self, job: str, name: str = "step", cpu: float = 10, shards: int = 2, items: int = 100
    ) -> str:
        run = self.begin(job, name, shards)
        self.add_stage(run, MAP, [cpu] * shards, items=items)
        for shard in range(shards):
            self.add_input(run, shard, items)
        self.add_stage(run, REDUCE, [cpu] * shards, items=1)
        return run

    def add_error(self, job: str, run: str, shard: int, exception: str) -> None:
        self.add_attempt(run, MAP, shard, 1, status="FAILED")
        text = f"error on shard {shard}\nTraceback (most recent call last):\n{exception}"
        self.add_log(f"{job}/{run[-8:]}", text)

    def crash(self, job: str, name: str = "step") -> str:
        run = self.begin(job, name)
        self.add_error(job, run, 1, f"ValueError: {run[-8:]}")
        self.add_stage_row(run, MAP, 0, status="FAILED", total_shards=2, items=0)
        return run

    def add_event(self, task: str, reason: str, severity: str = "Warning") -> None:
        self.task_event.append(
            {
                "task_id": task,
                "attempt_id": 0,
                "ts": self.tick(),
                "type": severity,
                "reason": reason,
                "message": f"the task is {reason}",
            }
        )

    def end(self, job: str) -> None:
        self.add_event(f"{job}/0", "TaskTerminated", "Normal")

    def add_driver_log(self, job: str, text: str) -> None:
        known = len(self.log)
        self.add_log(job, text)
        for line in self.log[known:]:
            line["key"] = f"{job}/0:0"

    def report_alive(self, job: str) -> None:
        self.task_state.append({"root_job_id": job, "ts": self.tick()})

    def add_job(self, job: str, executions: int, failures: int = 0, shards: int = 2) -> None:
        for index in range(executions - failures):
            self.finish(job, f"step{index % 7}", shards=shards, items=100 + index)
        for _ in range(failures):
            self.crash(job)
        self.end(job)
