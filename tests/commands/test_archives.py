"""An archive reads as the folder that it unpacks to, and a damaged one never reads at all."""

import gzip
import io
import json
import lzma
import shutil
import tarfile
import zipfile

import pytest

from support.readers import RECORDED, SYNTHETIC, pick, read, refusal, run
from support.synthetic import write_metrics

MIB = 1 << 20
KINDS = ["zip", "tar", "gztar", "xztar", "bztar"]


def pack(folder, kind):
    return shutil.make_archive(f"{folder}-packed", kind, folder)


def tar_of(**files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def fill_with_metrics(folder):
    for iteration in (10, 2, 1):
        write_metrics(folder / str(iteration) / "tést →", {"latency": [iteration]})
    write_metrics(folder / ".hidden", {"latency": [99]})
    write_metrics(folder / "earlier-1/A", {"latency": [98]})
    packed = write_metrics(folder / "3", {"latency": [3]})
    packed.with_suffix(".json.xz").write_bytes(lzma.compress(packed.read_bytes()))
    packed.unlink()
    (folder / "4").mkdir()
    (folder / "4/metrics.json").hardlink_to(folder / "2/tést →/metrics.json")
    (folder / "fio.log").write_text("1, 2\n")


def fill_with_criterion(folder):
    shutil.copytree(RECORDED / "criterion", folder)


def fill_with_rows(folder):
    folder.mkdir()
    for name in ("stage.csv", "worker.csv", "execution.csv"):
        shutil.copy(SYNTHETIC / name, folder)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fill", [fill_with_metrics, fill_with_criterion, fill_with_rows])
def test_an_archive_reads_as_its_folder(tmp_path, fill, kind):
    folder = tmp_path / "run"
    fill(folder)
    archive = pack(folder, kind)
    expected = run(folder).stdout.decode()
    assert json.loads(expected)["series"] or json.loads(expected)["executions"]
    assert run(archive).stdout.decode() == expected.replace(str(folder), archive)


def test_a_zstd_file(tmp_path):
    # One frame with one raw block, which needs no compressor to write.
    text = b"time\n5\n6\n"
    frame = b"\x28\xb5\x2f\xfd\x20%c%c\0\0%b" % (len(text), len(text) << 3 | 1, text)
    assert pick(read(data=frame), "time")["values"] == [5, 6]


def test_an_archive_through_a_pipe_and_inside_a_zip(tmp_path):
    packed = gzip.compress(tar_of(**{"../1.txt": b"5\n", "/2.txt": b"6\n"}))
    assert pick(read(data=packed), "value")["values"] == [5, 6]
    with zipfile.ZipFile(tmp_path / "artifact.zip", "w") as outer:
        outer.writestr("results.tar.gz", packed)
    assert pick(read(tmp_path / "artifact.zip"), "value")["values"] == [5, 6]
    assert pick(read(tmp_path / "artifact.zip/results.tar.gz/2.txt"), "value")["values"] == [6]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_a_source_of_runs(abscope, tmp_path, kind):
    write_metrics(tmp_path / "results/A", {"latency": [1]})
    write_metrics(tmp_path / "results/B", {"latency": [3]})
    archive = pack(tmp_path / "results", kind)
    shutil.rmtree(tmp_path / "results")
    runs = json.loads(abscope("runs", "--format", "json", archive, status=0).stdout)["runs"]
    assert sorted(run["name"] for run in runs) == ["A", "B"]
    for arms in (["--source", archive, "A", "B"], [f"{archive}/A", f"{archive}/B/"]):
        assert abscope.compare(*arms)["series"][0]["delta"] == 2
    assert refusal(f"{archive}/C").endswith(f"no such file or folder in {archive}")


def test_a_criterion_baseline_in_an_archive(tmp_path):
    fill_with_criterion(tmp_path / "criterion")
    archive = pack(tmp_path / "criterion", "zip")
    assert read(f"{archive}@new")["series"] == read(tmp_path / "criterion")["series"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_archive_is_refused_unless_it_is_whole(tmp_path, kind):
    for number in range(3):
        write_metrics(tmp_path / "run" / str(number), {"latency": [number]})
    with open(pack(tmp_path / "run", kind), "rb") as file:
        whole = file.read()
    step = 512 if kind == "tar" else len(whole) // 20
    for length in range(step, len(whole), step):
        result = run(data=whole[:length])
        if result.returncode != 2:
            assert pick(json.loads(result.stdout), "latency")["values"] == [0, 1, 2]


def test_a_changed_digit_is_noticed(tmp_path):
    stored = gzip.compress(b"1500\n1600\n", compresslevel=0)
    assert "checksum is wrong" in refusal(data=stored.replace(b"1600", b"1000"))
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.txt", "1500\n1600\n")
    assert "a.txt: it is cut short, or" in refusal(data=out.getvalue().replace(b"1600", b"1000"))


def test_a_workbook_is_named_as_one(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
    assert refusal(tmp_path / "book.xlsx").endswith("it is a workbook; save it as CSV")


def test_the_members_share_one_limit():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(513):
            archive.writestr(f"{number}.txt", bytes(MIB))
    assert "limit of 512 MiB" in refusal(data=out.getvalue(), cap_mib=100)


def test_compressed_members_share_it_too():
    part = gzip.compress(b"1\n" * (MIB // 2))
    packed = tar_of(**{"1.txt.gz": part, "2.txt.gz": part * 511})
    assert "limit of 512 MiB" in refusal(data=packed, cap_mib=100)
