"""The command dedup-stream on CSV, TSV and JSON Lines."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from collections import Counter

import pyarrow as pa
import pytest

from dedup_stream._command import compression, records
from suite.stream import oracle

CLEAN = 'id,name\n007,Zoë\n7,"Smith, ""J"""\nNA,"two\nlines"\n,\n1234567890123456789,5" disk\n'
REPEATED = CLEAN + '"007",Zoë\nNA,"two\nlines"\n'
FIELDS = ["", "a", "007", "7", "NA", " ", "é", "\ufeff", ",", "\t", '"', '""', "\n", "\r\n", "\r", "a\n\nb"]


def rows_of(data, **dialect):
    return [row for row in csv.reader(io.StringIO(data.decode(), newline=""), strict=True, **dialect) if row]


def cut_finely(monkeypatch, chance):
    monkeypatch.setattr(compression, "CHUNK_BYTES", chance.choice([10, 11, 17, 64, 4096]))
    monkeypatch.setattr(records, "RECORDS_AT_ONCE", chance.choice([1, 3, 100]))
    monkeypatch.setattr(records, "RECORDS_PER_STRETCH", chance.choice([0, 4]))


@pytest.mark.parametrize(("name", "delimiter"), [("in.csv", ","), ("in.tsv", "\t")])
def test_random_files_agree_with_the_oracle_wherever_they_are_cut(command, monkeypatch, name, delimiter):
    for seed in range(25):
        chance = random.Random(seed)
        cut_finely(monkeypatch, chance)
        pool = chance.sample(FIELDS, 3)
        rows = [chance.choices(pool, k=3) for _ in range(chance.randint(0, 20))]
        text = chance.choice(["", "\ufeff"])
        for row in [["a", "b", "c"], *rows]:
            line, quoting = io.StringIO(), chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            csv.writer(line, delimiter=delimiter, quoting=quoting).writerow(row)
            text += line.getvalue()[:-2] + chance.choice(["\n", "\n", "\r\n", "\r", "\n\n", "\r\n\r\n"])
        data = chance.choice([text, text.rstrip("\r\n")]).encode()

        kept = [rows[row] for row in oracle.first_rows(rows)]
        assert rows_of(command(data, name=name), delimiter=delimiter) == [["a", "b", "c"], *kept], seed
        flags = oracle.flags([(a, c) for a, _, c in rows])
        flagged = rows_of(command(data, "--key", "c,a", action="flag", name=name), delimiter=delimiter)
        assert flagged[0] == ["a", "b", "c", "duplicate_flag"]
        assert flagged[1:] == [[*row, str(flag)] for row, flag in zip(rows, flags, strict=True)], seed


def test_any_text_is_read_as_pythons_strict_reader_reads_it_or_refused(command, monkeypatch):
    outcomes = Counter()
    for seed in range(250):
        chance = random.Random(seed)
        cut_finely(monkeypatch, chance)
        pieces = chance.choices(["a,a\n", '"', '",', ',"', "a", "\n"], [4, 1, 1, 1, 1, 1], k=6)
        data = ("k,v\n" + "".join(pieces)).encode()
        try:
            rows = rows_of(data)
        except csv.Error:
            rows = [[]]
        is_sound = all(len(row) == 2 for row in rows)
        outcomes[is_sound, b'"' in data] += 1
        if is_sound:
            assert rows_of(command(data)) == [rows[row] for row in oracle.first_rows(rows)], seed
        else:
            with pytest.raises(SystemExit, match=r"[Ll]ine \d"):
                command(data)
    assert min(outcomes[True, True], outcomes[False, True]) >= 10, outcomes


def test_records_come_out_as_they_went_in_and_are_counted(command, capsys):
    assert command(f"\n{REPEATED}\n".encode()) == CLEAN.encode()
    assert (
        capsys.readouterr().err == "dedup-stream: read 7 records, kept 5, removed 2, skipped 2 empty lines\n"
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + REPEATED,
        REPEATED[:-1],
        REPEATED.replace("ë\n", "ë\r\n"),
        REPEATED.replace("ë\n", "ë\n \t\n"),
    ],
    ids=["byte-order mark", "no last ending", "CRLF", "blank lines"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(command, saved):
    assert command(saved.encode(), "--key", "id") == CLEAN.encode()


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
def test_the_output_has_the_encoding_that_was_named(command, encoding):
    assert command(REPEATED.encode(encoding), "--encoding", encoding) == CLEAN.encode(encoding)


@pytest.mark.parametrize(
    ("data", "flags", "expected"),
    [
        (b"", ["--key", "a"], b""),
        (b"a,b", [], b"a,b\n"),
        (b'a\n \n""\n\n \n', [], b'a\n \n""\n'),
        (b"a;b\n1,5;x\n1,5;y\n", ["--delimiter", ";", "-k", "a"], b"a;b\n1,5;x\n"),
        (b"a;b\n1\n1\n", ["--delimiter", ","], b"a;b\n1\n"),
        (b'a\tb\n"x\t1\n"x\t2\n', ["--delimiter", r"\t", "--no-quotes", "-k", "a"], b'a\tb\n"x\t1\n'),
        (b"1,x\n2,x\n2,y\n", ["--no-header", "-k", "2"], b"1,x\n2,y\n"),
        (b'"a,b",c\n1,2\n1,3\n1,2\n', ["-k", "a,b", "-k", "c"], b'"a,b",c\n1,2\n1,3\n'),
        (b"a,a\n1,2\n1,3\n1,2\n", [], b"a,a\n1,2\n1,3\n"),
    ],
)
def test_other_layouts(command, data, flags, expected):
    assert command(data, *flags) == expected


def test_the_flag_column_is_quoted_if_it_must_be(command, capsys):
    assert command(b"a\n1\n1\n", "--flag-column", "x,y", action="flag") == b'a,"x,y"\n1,0\n1,1\n'
    assert capsys.readouterr().err == "dedup-stream: read 2 records, flagged 1\n"


@pytest.mark.parametrize("chunk", [10, 4096])
@pytest.mark.parametrize(
    ("data", "flags", "parts"),
    [
        (b'a,b\r\n\r\n1,"x\r\ny"\r\n1,2,3\r\n', [], ["Line 5 has 3 fields, and line 1 has 2"]),
        (b"Report\na,b\n1,2\n", [], ["Line 2 has 2 fields", "title"]),
        (b'a,b\n1,2\n3,"x\n4,y\n', [], ["line 3", "never closed", "--no-quotes"]),
        (b'a,b\n1,"x\n2,"y"\n', [], ["record on line 2", "on line 3", "--no-quotes"]),
        (b"a;b\n1;2\n", [], ["--delimiter ';'"]),
        (b'"a";"b"\n', [], ["line 1", "--delimiter"]),
        (b"a,b\n1,2\n3,Zo\xeb\n", [], ["Line 3", "--encoding"]),
        ("a,b\n".encode("utf-16"), [], ["Line 1", "--encoding"]),
        ("a,b\n".encode("utf-16-le"), [], ["Line 1", "NUL", "--encoding"]),
        (b"a,b\n1,2\n", ["-k", "A"], ["Did you mean 'a'", "--no-header"]),
        (b"a,b\n1," + b"2" * 999 + b"\n", ["--max-record-size", "1KB"], ["line 2", "--max-record-size"]),
        (b'{"a":1}\n', [], ["--format jsonl"]),
        (b"PK\x03\x04", [], ["zip"]),
        (b"a\n", ["-o", "out.parquet"], ["named as parquet"]),
        (b"a\n", ["-o", "absent/out.csv"], ["absent", "must exist"]),
        (b"a\n", ["-o", "in.csv"], ["same file"]),
        (b"a\n", ["--spill-dir", "absent"], ["--spill-dir must be a folder"]),
        (b"a\n", ["--missing-as-null"], ["does not apply to csv"]),
    ],
)
def test_bad_input_is_named_with_its_place(refusal, monkeypatch, chunk, data, flags, parts):
    monkeypatch.setattr(compression, "CHUNK_BYTES", chunk)
    message = refusal(data, *flags)
    assert all(part in message for part in parts), message


@pytest.mark.parametrize("flag", ["--memory-limit=lots", "--encoding=base64", "--delimiter=;;"])
def test_a_bad_flag_is_named(refusal, capsys, flag):
    assert refusal(b"a\n", flag) == 2
    assert f"argument {flag.split('=')[0]}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "data"), [("in.csv", b"duplicate_flag\n"), ("in.jsonl", b'{"duplicate_flag":1}')]
)
def test_the_flag_never_shadows_a_column(refusal, name, data):
    assert "--flag-column" in refusal(data, action="flag", name=name)


def test_spilled_keys_are_exact_and_their_files_are_closed(command, spill_files, tmp_path):
    keys = random.Random(0).choices(range(5000), k=8000)
    data = b"k\n" + b"".join(b"%d\n" % key for key in keys)
    result = command(data, "--memory-limit", "100KB", "--spill-dir", str(tmp_path))
    assert list(map(int, result.split()[1:])) == list(dict.fromkeys(keys))
    assert spill_files
    assert all(file.closed for file in spill_files)


def by_arrow(codec):
    def decompress(data):
        return pa.input_stream(pa.py_buffer(data), compression=codec).read()

    return lambda data: pa.compress(data, codec, asbytes=True), decompress


@pytest.mark.parametrize(
    ("suffix", "compress", "decompress"),
    [
        ("gz", gzip.compress, gzip.decompress),
        ("bz2", bz2.compress, bz2.decompress),
        ("xz", lzma.compress, lzma.decompress),
        ("zst", *by_arrow("zstd")),
        ("lz4", *by_arrow("lz4")),
    ],
)
def test_compressed_files_are_read_to_their_end_or_refused(command, refusal, suffix, compress, decompress):
    first, second, name = compress(b"a\tb\n1\t2\n"), compress(b"1\t2\n3\t4\n"), f"in.tsv.{suffix}"
    for damaged in (second[:-5], b"??" + second[2:]):
        assert "damaged or cut short" in refusal(first + damaged, name=name)
    assert decompress(command(first + second, name=name)) == b"a\tb\n1\t2\n3\t4\n"
    assert command(first + second, name="in.tsv") == b"a\tb\n1\t2\n3\t4\n"


def test_random_json_agrees_with_the_oracle(command, monkeypatch):
    values = [
        None,
        "",
        "1",
        1,
        2**64,
        2**64 + 1,
        0.5,
        "é\u2028",
        "\ud800",
        [],
        [None],
        {"x": 1, "y": [2]},
        "null",
    ]
    for seed in range(25):
        chance = random.Random(seed)
        cut_finely(monkeypatch, chance)
        pool = chance.sample(values, 4)
        rows = [{"b": chance.choice(pool), "a": chance.choice(pool)} for _ in range(20)]
        lines = [json.dumps(row, sort_keys=chance.random() < 0.5) for row in rows]
        data = "".join(line + chance.choice(["\n", "\r\n", "\n \n"]) for line in lines).encode()

        kept = [lines[row] for row in oracle.first_rows(rows)]
        assert command(data, name="in.jsonl").decode().splitlines() == kept, seed
        flags = oracle.flags([row["a"] for row in rows])
        flagged = command(data, "-k", "a", action="flag", name="in.jsonl").splitlines()
        expected = [{**row, "duplicate_flag": flag} for row, flag in zip(rows, flags, strict=True)]
        assert list(map(json.loads, flagged)) == expected, seed


def test_json_numbers_are_never_rounded_and_escapes_do_not_count(command):
    numbers = ["0.1", "0.10000000000000000001", "1e999", "2e999", "1", "true", "9" * 5000, '"é"']
    data = "".join(f'{{"n": {number}}}\n' for number in numbers).encode()
    assert command(data + b'{"n":"\\u00e9"}\n' + data, name="in.jsonl") == data


def test_an_absent_json_field_is_null_on_request(command):
    flagged = command(b'{ } \n{"k":null}\n', "-k", "k", "--missing-as-null", action="flag", name="in.jsonl")
    assert flagged == b'{ "duplicate_flag":0}\n{"k":null,"duplicate_flag":1}\n'


@pytest.mark.parametrize(
    ("line", "flags", "message"),
    [
        (b'{"k":', [], "Line 3 is not JSON"),
        (b"[1]", [], "Line 3 is not a JSON object"),
        (b'{"k":1,"k":2}', [], "Line 3 has the field 'k' twice"),
        (b"[" * 100_000, [], "Line 3 is nested too deeply"),
        (b'{"j":1}', ["-k", "k"], "Line 3 has no field 'k', but has ['j']. Correct --key, or pass --missing"),
        (b'{"k":2}', ["-k", "typo", "--missing-as-null"], "No record has the field 'typo'"),
    ],
    ids=range(6),
)
def test_bad_json_is_named_with_its_place(refusal, line, flags, message):
    assert message in refusal(b'{"k":1}\n\n' + line, *flags, name="in.jsonl")
