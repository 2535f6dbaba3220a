"""What an engineer would write in Python for the same answer: pyarrow, NumPy and SciPy.

Like abscope, it lets the server reduce the worker rows.
Usage: scale_peer.py URL BASELINE TREATMENT [--without-p-shards]
"""

import base64
import json
import sys
import urllib.request

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import stats

BLOCKS = 4
SLICES = 16
RESAMPLES = 9999


def query(url: str, sql: str) -> pa.Table:
    request = urllib.request.Request(
        f"{url}/finelog.stats.StatsService/Query",
        data=json.dumps({"sql": sql}).encode(),
        headers={"Content-Type": "application/json"},
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return pa.ipc.open_stream(base64.b64decode(json.load(response)["arrowIpc"])).read_all()


def fetch(url: str, run: str) -> tuple[dict[str, float], pa.Table]:
    where = f"WHERE execution_id = '{run}' AND status = 'END'"
    stages = query(url, f'SELECT stage_name, cpu_time_total FROM "zephyr.stage" {where}')
    shards = query(
        url,
        "SELECT stage_name, shard_idx, last_value(cpu_time_total ORDER BY ts, seq) AS cpu "
        f'FROM "zephyr.worker" {where} GROUP BY stage_name, shard_idx ORDER BY shard_idx',
    )
    return {row["stage_name"]: row["cpu_time_total"] for row in stages.to_pylist()}, shards


def drift(baseline: np.ndarray, treatment: np.ndarray, parts: int) -> float:
    """The variance of consecutive parts' logarithms that neither arm nor place explains."""
    places = np.arange(len(baseline)) * parts // len(baseline)
    logs = np.log([np.bincount(places, arm) for arm in (baseline, treatment)])
    residuals = logs - logs.mean(axis=0) - logs.mean(axis=1, keepdims=True) + logs.mean()
    return (residuals**2).sum() / (parts - 1)


def block_p_value(baseline: np.ndarray, treatment: np.ndarray) -> float:
    variance = max(drift(baseline, treatment, BLOCKS) / 4, drift(baseline, treatment, SLICES) / 8)
    t = np.log(treatment.sum() / baseline.sum()) / np.sqrt(2 * variance)
    return 2 * stats.t.sf(abs(t), BLOCKS - 1)


# SciPy counts the possible sign flips in a float, which overflows harmlessly.
@np.errstate(over="ignore")
def shard_p_value(baseline: np.ndarray, treatment: np.ndarray) -> float:
    return stats.permutation_test(
        (treatment - baseline,),
        np.mean,
        permutation_type="samples",
        n_resamples=RESAMPLES,
        batch=50,
        rng=0,
    ).pvalue


def main(url: str, baseline: str, treatment: str) -> None:
    (cpu_a, shards_a), (cpu_b, shards_b) = fetch(url, baseline), fetch(url, treatment)
    answer = {}
    for stage in cpu_a:
        a, b = (
            table["cpu"].filter(pc.equal(table["stage_name"], stage)).to_numpy()
            for table in (shards_a, shards_b)
        )
        answer[stage] = {
            "cpu_pct": (cpu_b[stage] - cpu_a[stage]) / cpu_a[stage],
            "p_value": block_p_value(a, b),
        }
        if "--without-p-shards" not in sys.argv:
            answer[stage]["p_shards"] = shard_p_value(a, b)
    print(json.dumps(answer))


main(*sys.argv[1:4])
