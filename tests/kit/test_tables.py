import io
import json
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexigauge.kit.errors import InvalidInputError, TooLargeError, UnsupportedFormatError
from lexigauge.kit.tables import Format, TableLimits, load_file, read_table, write_table


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def repacked(data, part, old, new):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as target:
        assert old in source.read(part)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return output.getvalue()


def column(reader, *cells):
    text = "a;b\n" + "".join(f"{cell};x\n" for cell in cells)
    return getattr(read_table(text.encode(), "csv", expect=["a"]), reader)("a").to_list()


@pytest.mark.parametrize(
    ("kind", "data", "rows"),
    [
        ("text/csv", 'item,first word\n007,"é, b"\nNA,7', [2, 3]),
        ("a.CSV", "\ufeffITEM;First_Word\r\n007;é, b\r\n\r\n;\r\nNA;7\r\n", [2, 5]),
        ("text/csv", "item\tfirstWord\r007\te\u0301, b\rNA\t7\r", [2, 3]),
        ("text/csv", "sep=|\nitem|first word\n007|é, b\nNA|7", [2, 3]),
        ("text/csv", 'Unit 3, week 2\nItem:,all\n\n"item", "first word", x, y, z,\n 007 , "é, b",\nNA, 7,', [5, 6]),
        ("text/csv", "```csv\nitem;first word\n007;é, b\nNA;7\n```\n", [3, 4]),
        ("text/csv; charset=utf-16", "item;first word\n007;é, b\nNA;7".encode("utf-16"), [2, 3]),
        ("a.jsonl", '{"item": "007", "first word": "é, b"}\n\n{"first word": 7.0, "item": "NA"}', [1, 3]),
        ("a.json", '[\n{"item": "007", "first word": "é, b"},\n{"item": "NA", "first word": 7}]', [1, 2]),
        (
            "a.xlsx",
            workbook(
                [["Notes"]], [[], ["Title"], [None, "Item", "First word"], [None, "007", "é, b"], [], [None, "NA", 7.0]]
            ),
            [4, 6],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_files_as_people_save_them_read_alike(kind, data, rows):
    table = read_table(data.encode() if isinstance(data, str) else data, kind, expect=["item"])
    assert table.text("item").to_list() == ["007", "NA"]
    assert table.text("first_word").to_list() == ["é, b", "7"]
    assert table.rows.to_list() == rows


@pytest.mark.parametrize(
    ("body", "cells"),
    [
        ('"Go, he said\t1\nStop"\t2', ['"Go, he said', 'Stop"']),
        ('"Go," he said\t1', ['"Go," he said']),
        ('"two\nlines, ""quoted"""\t1', ['two\nlines, "quoted"']),
    ],
)
def test_tsv_may_be_quoted_or_not(body, cells):
    assert read_table(f"a\tb\n{body}".encode(), "tsv").text("a").to_list() == cells


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        ("csv", b" \n", "empty"),
        ("csv", b"a,b\n1,2\n\xe9,3", "line 3: the file is not UTF-8"),
        ("csv", b"a,b\n1,2\0", "line 2: .* NUL"),
        ("csv", b'a,b\n"x\ny",1\n"open,2\n', "row 3: a cell opens with a quotation mark"),
        ("csv", b"a,b\n1,2\n1,5,2", 'row 3, column 3: "2" has no header'),
        ("csv", b"a,A\n1,2", "two columns"),
        ("csv", b"x,y\n1,2", 'no column "a"; its header has "x", "y"'),
        ("csv", b"a,b\n,2", 'row 2, column "a": the cell is empty'),
        ("text/csv; charset=rot13", b"a", "not a known text encoding"),
        ("jsonl", b'{"a": 1}\n{"a": 1,}', "row 2, character"),
        ("jsonl", b"7", "row 1: each line must be a JSON object"),
        ("jsonl", rb'{"a": "\ud800"}', "surrogate"),
        ("jsonl", rb'{"a": "\u0000"}', "NUL"),
        ("xlsx", b"a,b\n1,2", "not an xlsx workbook"),
    ],
)
def test_a_bad_file_is_refused_with_place_and_cause(kind, data, message):
    with pytest.raises(InvalidInputError, match=message):
        read_table(data, kind, expect=["a"]).text("a", required=True)


def test_an_unknown_file_type_is_refused():
    with pytest.raises(UnsupportedFormatError, match="text/csv"):
        read_table(b"a", "application/x-www-form-urlencoded")


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


@pytest.mark.parametrize(
    ("reader", "cells", "values"),
    [
        ("scores", ["1", "No", "TRUE", "0.00E+00", "", "NA"], [1, 0, 1, 0, None, None]),
        ("numbers", ["-1,5", "1,234", "1.234,5", "1\u00a0234,5", "１２"], [-1.5, 1.234, 1234.5, 1234.5, 12]),
        ("numbers", ["1.234", "1,234", "2.5", "1e3", "NaN"], [1.234, 1234, 2.5, 1000, None]),
        ("integers", ["12.0", "12,0", "1,234", "1 234"], [12, 12, 1234, 1234]),
        ("lists", ["a | b", '["a|b", 1]', "[a]|b", ""], [["a", "b"], ["a|b", "1"], ["[a]", "b"], None]),
        ("dates", ["1/2/2025", "31/1/25 1:05 PM"], [utc(2025, 2, 1), utc(2025, 1, 31, 13, 5)]),
        ("dates", ["1/2/2025", "1/31/2025 12:05 AM"], [utc(2025, 1, 2), utc(2025, 1, 31, 0, 5)]),
        (
            "dates",
            ["01.02.2025", "1 Feb 2025", "February 1st, 2025", "2025/2/1", "2025년 2월 1일"],
            [utc(2025, 2, 1)] * 5,
        ),
        (
            "dates",
            ["2025-02-01T05:30:00.5+05:30", "2025-01-31 19:00:00.5-0500"],
            [utc(2025, 2, 1, 0, 0, 0, 500_000)] * 2,
        ),
    ],
)
def test_typed_columns(reader, cells, values):
    assert column(reader, *cells) == values


@pytest.mark.parametrize(
    ("reader", "cells", "problem"),
    [
        ("scores", ["1", "2"], "is not a score"),
        ("numbers", ["1", "1,234"], "decimal mark or a thousands mark"),
        ("numbers", ["1,5", "1.234"], "decimal mark or a thousands mark"),
        ("numbers", ["1", "inf"], "is not a number"),
        ("integers", ["1", "1.000"], "is not a whole number"),
        ("dates", ["1/1/2025", "1/2/2025"], "day or the month first"),
        ("dates", ["2025-02-28", "2025-02-30"], "is not a date"),
        ("dates", ["2025-02-28", "2025-02-28 25:00"], "is not a date"),
        ("dates", ["2025-02-28", "45000"], "is not a date"),
    ],
)
def test_a_doubtful_value_is_refused_by_name(reader, cells, problem):
    with pytest.raises(InvalidInputError, match=f'row 3, column "a": "{cells[1]}" .*{problem}'):
        column(reader, *cells)


def test_a_formulas_error_is_not_an_empty_cell():
    with pytest.raises(InvalidInputError, match='row 3, column "a": "#DIV/0!" is not a score'):
        read_table(workbook([["a"], [1], ["#DIV/0!"]]), "xlsx").scores("a")


@pytest.mark.parametrize("format", Format)
def test_column_names_are_never_patterns(format):
    frame = pl.DataFrame({"a": ["1"], "*": ["=2"], "^a.*$": ["3"]})
    table = read_table(write_table(frame, format), format)
    assert (table.headers, [table.text(at)[0] for at in range(3)]) == (frame.columns, ["1", "=2", "3"])


def test_a_workbooks_dates_are_read():
    table = read_table(workbook([["a"], [date(2025, 2, 1)], [datetime(2025, 2, 1, 9, 30)]]), "xlsx")  # noqa: DTZ001
    assert table.dates("a").to_list() == [utc(2025, 2, 1), utc(2025, 2, 1, 9, 30)]


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize(
    "limit", [{"file_bytes": 20}, {"rows": 2}, {"columns": 1}, {"cells": 5}, {"cell_characters": 4}]
)
def test_limits(format, limit):
    data = write_table(pl.DataFrame({"a": ["12345"] * 3, "b": ["x"] * 3}), format)
    assert len(read_table(data, format)) == 3
    with pytest.raises(TooLargeError):
        read_table(data, format, limits=replace(TableLimits(), **limit))


def test_line_breaks_inside_cells_are_no_rows():
    data = b"text\n" + b'"one\ntwo\r\nthree\n"\n' * 100_000
    assert len(read_table(data, "csv", limits=TableLimits(rows=100_001))) == 100_000


@pytest.mark.parametrize(
    ("piece", "kind", "named"),
    [
        (b"a\n", "csv", "rows"),
        (b'"a"\r', "csv", "rows"),
        (b"a,", "csv", "columns"),
        (b"a", "csv", "row 1: a cell is longer"),
        (b'"a",' * 999 + b"\n", "csv", "filled cells"),
        (b"," * 999 + b"\n", "csv", "counting empty ones"),
        (b"{}\n", "jsonl", "rows"),
        (b"{", "jsonl", "a JSON value"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_text_past_a_limit_is_refused_before_it_is_decoded(piece, kind, named):
    limits = TableLimits(rows=10_000, cells=1_000_000, filled_cells=100_000, json_value_characters=200_000)
    with pytest.raises(TooLargeError, match=named):
        read_table(piece * (2_000_000 // len(piece)) + b"\xff", kind, limits=limits)


def test_a_list_with_half_a_surrogate_pair_stays_as_it_was_written():
    assert read_table(b'a\n"[""\\ud800""]"\n', "csv").lists("a").to_list() == [['["\\ud800"]']]


def test_quoted_empty_cells_are_not_filled():
    data = b'"a","b","c"\n' + b'"x","",""\n' * 50
    assert len(read_table(data, "csv", limits=TableLimits(filled_cells=60))) == 50


@pytest.mark.parametrize("depth", [8, 100_000])
def test_deep_json_is_refused(depth):
    with pytest.raises(TooLargeError, match="row 1: the JSON is nested"):
        read_table(b'{"a": ' + b"[" * depth + b"]" * depth + b"}", "jsonl")


def test_a_small_workbook_that_would_fill_the_memory_is_refused():
    sheet = "xl/worksheets/sheet1.xml"
    with pytest.raises(TooLargeError, match="cells"):
        read_table(repacked(workbook([["a", "b"], [1, 2]]), sheet, b'r="B2"', b'r="CV1000000"'), "xlsx")
    limits = replace(TableLimits(), unpacked_bytes=500_000)
    with pytest.raises(TooLargeError, match="unpacks"):
        read_table(
            repacked(workbook([["a"]]), sheet, b"<sheetData>", b"<sheetData>" + b" " * 10**6), "xlsx", limits=limits
        )
    one_text_many_times = io.BytesIO()
    pl.DataFrame({"a": ["x" * 30_000] * 20}).write_excel(one_text_many_times)
    with pytest.raises(TooLargeError, match="unpacks"):
        read_table(one_text_many_times.getvalue(), "xlsx", limits=limits)


def test_text_never_becomes_a_formula():
    frame = pl.DataFrame({"=h": ["=1+1", "+1", "-x", "@x", "{=1}", "http://example.com"], "n": [-1] * 6})
    sheet = openpyxl.load_workbook(io.BytesIO(write_table(frame, Format.XLSX))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ("=h", *frame["=h"])
    ]
    assert write_table(frame.head(4), Format.CSV) == b"'=h,n\n'=1+1,-1\n'+1,-1\n'-x,-1\n'@x,-1\n"
    assert b'"a;=1"' in write_table(pl.DataFrame({"a": ["a;=1"]}), Format.CSV)


texts = st.text(st.sampled_from("=+-@'\",;|[]\t\n \\_<>&0a.éß한😀"), min_size=1, max_size=8).filter(
    lambda text: text == text.strip()
)
rows = st.tuples(
    texts,
    st.none() | texts,
    st.lists(texts, min_size=1, max_size=3),
    st.integers(-(10**6), 10**6).map(lambda number: number / 1000),
    st.datetimes(datetime(1900, 1, 1), datetime(2999, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
)


@pytest.mark.parametrize("format", Format)
@given(rows=st.lists(rows, min_size=1, max_size=5))
def test_what_is_written_reads_back(format, rows):
    schema = {
        "id": pl.String,
        "text": pl.String,
        "list": pl.List(pl.String),
        "number": pl.Float64,
        "time": pl.Datetime("us", "UTC"),
    }
    table = read_table(write_table(pl.DataFrame(rows, schema, orient="row"), format), format, expect=["id"])
    columns = table.text("id"), table.text("text"), table.lists("list"), table.numbers("number"), table.dates("time")
    assert list(zip(*(cells.to_list() for cells in columns), strict=True)) == rows


def test_every_real_table_gives_a_row_for_each_line(datasets):
    paths = [path for path in datasets.rglob("*") if path.suffix in (".csv", ".tsv", ".jsonl")]
    assert paths
    for path in paths:
        lines = path.read_bytes().rstrip().split(b"\n")
        table = read_table(*load_file(path))
        assert len(table) == len(lines) - (path.suffix != ".jsonl"), path
        assert path.suffix != ".jsonl" or set(json.loads(lines[0])) <= set(table.headers)
