"""Runs every fuzz target for a while: python -m fuzz [SECONDS [NAME...]].

The seeds of fuzz_NAME are the files in seeds/NAME/, and those that seeds(folder) in seeds_NAME.py
writes. Corpora, logs and findings stay in the build folder.
"""

import argparse
import importlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.program import BUILD

HERE = Path(__file__).parent
LOG_LINES_SHOWN = 60


def targets() -> list[str]:
    return sorted(source.stem.removeprefix("fuzz_") for source in HERE.glob("fuzz_*.c"))


def gather_seeds(name: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    if (HERE / "seeds" / name).is_dir():
        shutil.copytree(HERE / "seeds" / name, folder, dirs_exist_ok=True)
    if (HERE / f"seeds_{name}.py").exists():
        importlib.import_module(f"fuzz.seeds_{name}").seeds(folder)


def fuzz(name: str, seconds: int) -> bool:
    work = BUILD / "fuzzing" / name
    gather_seeds(name, work / "seeds")
    (work / "corpus").mkdir(exist_ok=True)
    command = [
        BUILD / f"fuzz_{name}",
        f"-max_total_time={seconds}",
        "-seed=1",
        "-timeout=60",
        "-print_final_stats=1",
        f"-artifact_prefix={work}/",
        work / "corpus",
        work / "seeds",
    ]
    with (work / "log").open("wb") as log:
        status = subprocess.run(
            command, cwd=work, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        ).returncode
    output = (work / "log").read_text(errors="replace")
    runs = re.search(r"number_of_executed_units: *(\d+)", output)
    if status == 0 and runs:
        print(f"{name}: nothing found in {int(runs[1]):,} inputs", flush=True)
        return True
    ending = "\n".join(output.splitlines()[-LOG_LINES_SHOWN:])
    print(f"{ending}\n{name}: FAILED; the whole log is {work / 'log'}", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__.splitlines()[0])
    parser.add_argument("seconds", nargs="?", type=int, default=300, help="for each target")
    parser.add_argument("names", nargs="*", metavar="name", help=", ".join(targets()))
    arguments = parser.parse_args()
    names = arguments.names or targets()
    if arguments.seconds < 1:
        parser.error("give each target at least one second")
    if missing := [name for name in names if not (BUILD / f"fuzz_{name}").is_file()]:
        parser.error(f"not built in {BUILD}: {', '.join(missing)}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda name: fuzz(name, arguments.seconds), names))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
