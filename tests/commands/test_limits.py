"""Input past a limit is refused clearly, within a memory cap that reading it would break."""

import gzip

import pytest

from support.readers import read, refusal

MIB = 1 << 20
METRICS = b'{"metrics": {"a": {"values": [%b]}}}'


def test_file_size(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(512 * MIB + 1)
    assert "larger than the limit of 512 MiB" in refusal(tmp_path / "huge.json", cap_mib=100)


def test_decompressed_size():
    bomb = gzip.compress(b"1\n" * (MIB // 2)) * 513
    assert "unpacks to more than the limit of 512 MiB" in refusal(data=bomb, cap_mib=100)


def test_json_nesting():
    assert "limit of 200 levels" in refusal(data=b"[" * MIB, cap_mib=100)


def test_json_values():
    data = b'{"a": [' + b"[]," * 5_000_001 + b"0]}"
    assert "limit of 10000000 values" in refusal(data=data, cap_mib=200)


def test_samples():
    data = METRICS % (b"1," * 10_000_000 + b"1")
    assert "limit of 10000000 samples" in refusal(data=data, cap_mib=400)


def test_series():
    data = b"".join(
        b"BenchmarkX%d 1%b\n" % (i, b"".join(b" 1 u%d" % unit for unit in range(1000)))
        for i in range(1001)
    )
    assert "limit of 1000000 series" in refusal(data=data, cap_mib=1500)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a,b\n1,2\n" + b"1," * MIB, "line 3: a row has more than the limit of 10000 columns"),
        (b"BenchmarkX" + b"x" * MIB + b" 1 1 ns/op\n", "limit of 65536 bytes"),
        (
            b"BenchmarkX%b 1 1 ns/op\n" % b"".join(b"/k%d=v" % i for i in range(200)),
            "100 dimensions",
        ),
    ],
    ids=["columns", "name", "dimensions"],
)
def test_the_shape_of_a_series(data, cause):
    assert cause in refusal(data=data, cap_mib=100)


def test_folder_nesting(tmp_path):
    (tmp_path / "/".join("d" * 65)).mkdir(parents=True)
    assert "limit of 64 levels" in refusal(tmp_path)


@pytest.mark.parametrize("data", [METRICS % (b"2," * 999_999 + b"2"), b"2\n" * 1_000_000], ids=len)
def test_a_million_samples_fit_easily(data):
    (series,) = read(data=data, cap_mib=200)["series"]
    assert series["values"] == [2] * 1_000_000
