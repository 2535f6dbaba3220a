"""Tools shared by the tests, the benchmarks and the recorder."""
