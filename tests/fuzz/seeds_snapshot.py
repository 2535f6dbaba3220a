import shutil
from pathlib import Path

from support.program import ROOT


def seeds(folder: Path) -> None:
    shutil.copytree(ROOT / "tests" / "fixtures" / "snapshots", folder, dirs_exist_ok=True)
