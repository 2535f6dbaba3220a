"""A run that is called lost gets stopped, so the call must be rare on unchanged code."""

import csv
import subprocess

import pytest

from support.program import BUILD


@pytest.mark.parametrize(("rounds", "shards"), [(1000, 16), (300, 48)])
def test_looking_after_every_shard_rarely_cries_wolf_and_catches_a_doubling(rounds, shards):
    command = [BUILD / "simulate_live", str(rounds), str(shards)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    rows = {(row["host"], row["factor"]): row for row in csv.DictReader(output.splitlines())}
    least_by_half = {"quiet": 0.99, "slow-runs": 0.9, "drifting": 0.35, "all-three": 0.4}
    for host, least in least_by_half.items():
        assert int(rows[host, "1"]["called"]) <= 0.01 * rounds, host
        assert int(rows[host, "2"]["by_half"]) >= least * rounds, host
