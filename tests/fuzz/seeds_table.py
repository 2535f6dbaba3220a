from pathlib import Path

from fuzz.seeds_file import copy_fixtures


def seeds(folder: Path) -> None:
    copy_fixtures(folder, "*.csv", "*.tsv", "*table.txt")
