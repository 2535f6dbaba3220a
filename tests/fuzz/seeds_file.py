"""Seeds from the fixtures, as they are and in other encodings."""

import gzip
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures"
LARGEST = 8000


def copy_fixtures(folder: Path, *patterns: str) -> None:
    for pattern in patterns:
        for path in FIXTURES.rglob(pattern):
            if path.is_file() and path.stat().st_size <= LARGEST:
                name = "-".join(path.relative_to(FIXTURES).parts)
                (folder / name).write_bytes(path.read_bytes())


def seeds(folder: Path) -> None:
    copy_fixtures(folder, "*.*")
    text = "time (ms);note\r\n1,5;a\r\n1.234,5;a\r\n"
    (folder / "gzip").write_bytes(gzip.compress(text.encode(), mtime=0))
    (folder / "utf-16").write_bytes(text.encode("utf-16"))
