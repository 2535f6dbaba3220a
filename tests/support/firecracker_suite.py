"""Synthetic metrics.json trees in the shape of one host's Firecracker performance run."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

Metric = tuple[str, str, int]  # name, unit, samples
Effect = Callable[[str, int], float]  # of a metric and a scenario's number: treatment / baseline


@dataclass(frozen=True)
class Job:
    test: str
    scenarios: int
    metrics: list[Metric]
    fio_engine: str | None = None


def alike(names: str, unit: str, samples: int) -> list[Metric]:
    return [(name, unit, samples) for name in names.split()]


def fio(mode: str, latency_samples: int) -> list[Metric]:
    return [
        (f"bw_{mode}", "Kilobytes/Second", 30),
        (f"clat_{mode}", "Microseconds", latency_samples),
    ]


HOTPLUG = [
    (f"{step}_{part}_time", unit, 20)
    for step in ("hotplug", "hotunplug", "hotplug_2nd")
    for part, unit in (("api", "Seconds"), ("total", "Seconds"), ("fc", "Microseconds"))
]
MEMORY = "total_size total_rss binary_size binary_rss overhead_size overhead_rss uss text"
BOOT = alike("guest_boot_time guest_cpu_boot_time build_time resume_time", "Microseconds", 10)
BOOT += alike("systemd_kernel systemd_userspace systemd_total", "Milliseconds", 10)

ONE_HOST = [
    Job("block_performance", 48, fio("read", 30), "psync"),
    Job("block_performance", 48, fio("write", 60), "libaio"),
    Job("block_vhost_user_performance", 12, fio("read", 60)),
    Job("pmem_performance", 48, fio("read", 30), "psync"),
    Job("network_latency", 6, alike("ping_latency", "Milliseconds", 500)),
    Job("network_tcp_throughput", 48, alike("throughput_guest_to_host", "Bits/Second", 20)),
    Job("vsock_throughput", 48, alike("throughput_host_to_guest", "Bits/Second", 20)),
    Job("vsock_latency", 24, alike("vsock_ping_latency", "Microseconds", 450)),
    Job("memory_hotplug_latency", 15, HOTPLUG),
    Job("restore_latency", 18, alike("latency", "Milliseconds", 30)),
    Job("post_restore_latency", 14, alike("fault_latency", "Milliseconds", 30)),
    Job("snapshot_create_latency", 6, alike("latency", "Milliseconds", 30)),
    Job("population_latency", 30, alike("populate_latency", "Milliseconds", 30)),
    Job("memory_overhead", 30, alike(MEMORY, "Bytes", 5)),
    Job("boottime", 96, BOOT),
    Job("startup_time", 3, alike("startup_time startup_cpu_time", "Microseconds", 100)),
    Job("jailer_startup", 12, alike("startup", "Microseconds", 2000)),
    Job("mmds_token", 6, alike("token_generation_time request_time", "Milliseconds", 100)),
]


def scenarios_of(job: Job) -> Iterator[dict[str, str]]:
    for number in range(job.scenarios):
        yield {
            "performance_test": f"test_{job.test}",
            "instance": "synthetic.metal",
            "cpu_model": "Synthetic Processor @ 2.50GHz",
            "host_kernel": "linux-6.1",
            "guest_kernel": f"linux-{('5.10', '6.1', '6.18')[number % 3]}",
            "rootfs": "ubuntu-24.04.squashfs",
            "pci": str(number // 3 % 2 == 0),
            "vcpus": str(1 + number // 6 % 2),
            "guest_memory": f"{128.0 * (1 + number // 12)}MB",
        } | ({"fio_engine": job.fio_engine} if job.fio_engine else {})


def write_suite(folder: Path, jobs: list[Job], effect: Effect, seed: int = 1) -> tuple[Path, Path]:
    """Writes the trees A and B, with 3% of noise on every sample."""
    random = np.random.default_rng(seed)
    for index, job in enumerate(jobs):
        for number, dimensions in enumerate(scenarios_of(job)):
            levels = random.uniform(10, 5000, len(job.metrics))
            for side in "AB":
                metrics = {}
                for (name, unit, samples), level in zip(job.metrics, levels, strict=True):
                    mean = level * (effect(name, number) if side == "B" else 1)
                    values = mean * random.lognormal(0, 0.03, samples)
                    metrics[name] = {"unit": unit, "values": values.tolist()}
                test = folder / side / "0" / f"test_{job.test}" / f"case[{index}-{number}]"
                test.mkdir(parents=True)
                document = {"metrics": metrics, "dimensions": dimensions}
                (test / "metrics.json").write_text(json.dumps(document))
    return folder / "A", folder / "B"
