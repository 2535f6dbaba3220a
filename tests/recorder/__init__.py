"""Records the demo's data from real Zephyr pipelines and real commands."""
