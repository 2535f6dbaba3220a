"""Our Arrow reader, held against pyarrow's writer."""

import json
import subprocess

import pyarrow as pa
import pytest

from support.arrow_samples import READABLE, REFUSED
from support.finelog_rpc import arrow_stream
from support.program import BUILD, environment


@pytest.fixture
def read(tmp_path):
    """For each stream, its rows or the text of its refusal."""

    def read_streams(*streams):
        for number, stream in enumerate(streams):
            (tmp_path / str(number)).write_bytes(stream)
        command = [BUILD / "read_arrow", *map(str, range(len(streams)))]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment(tmp_path))
        return [json.loads(line, parse_int=float) for line in output.splitlines()]

    return read_streams


def test_reads_each_type_across_batches(read):
    table = pa.table(READABLE)
    table = pa.concat_tables([table, table.slice(0, 0), table.slice(1), table])
    assert read(arrow_stream(table)) == [[list(row.values()) for row in table.to_pylist()]]


def test_takes_the_unit_of_time_from_the_schema(read):
    units = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
    table = pa.table({u: pa.array([1784091600 * n], pa.timestamp(u)) for u, n in units.items()})
    assert read(arrow_stream(table)) == [[[1784091600] * 4]]


def test_an_empty_result_has_no_rows(read):
    assert read(arrow_stream(pa.table(READABLE).schema.empty_table())) == [[]]


def test_a_nul_does_not_cut_a_text_and_infinity_is_unknown(read):
    table = pa.table({"text": ["a\0b"], "number": [float("inf")]})
    assert read(arrow_stream(table)) == [[["a b", None]]]


@pytest.mark.parametrize("name", REFUSED)
def test_names_a_type_that_it_does_not_support(read, name):
    stream = arrow_stream(pa.table({"a": [1], "b": REFUSED[name]}))
    assert read(stream) == [f"column 2: the type {name} is not supported"]


def test_refuses_compressed_buffers(read):
    table, sink = pa.table({"a": [1]}), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    assert read(sink.getvalue().to_pybytes()) == ["compressed buffers are not supported"]


def test_refuses_more_values_than_a_response_could_hold(read):
    (refusal,) = read(arrow_stream(pa.table({"a": pa.nulls(10**8)})))
    assert "more than" in refusal


def test_no_start_of_a_stream_passes_for_the_whole(read):
    stream = arrow_stream(pa.concat_tables([pa.table({"a": ["x"], "b": [1]})] * 2))
    assert set(read(*(stream[:end] for end in range(len(stream))))) == {"the stream is cut short"}


def test_damage_to_any_byte_is_read_within_bounds(read):
    stream = arrow_stream(pa.table(READABLE))
    damaged = [stream[:i] + bytes([stream[i] ^ 0xF0]) + stream[i + 1 :] for i in range(len(stream))]
    refusals = " ".join(answer for answer in read(*damaged) if isinstance(answer, str))
    for cause in ("outside its message", "outside the batch", "outside its buffer", "marker"):
        assert cause in refusals
