"""Answers as JSON Lines and as xlsx, beside polars' parser followed by the database shell's load."""

import io
from functools import cache
from types import SimpleNamespace

import polars as pl

from benchmarks.everything.inputs import ANSWERS_EACH, Shell, answer_table, english_answers, new_bank
from lexigauge.features.access.caller import SYSTEM
from lexigauge.features.responses.service import import_responses
from lexigauge.kit.tables import Format, write_table


def measure(bench):
    _import(bench, Format.JSONL, pl.read_ndjson, 100_000)
    _import(bench, Format.XLSX, pl.read_excel, 20_000)


def _import(bench, format, parse, usual):
    @cache
    def files(size):
        """Made once, since writing a workbook takes longer than reading it. Each run has a new bank."""
        table = answer_table(english_answers(bench.random, size // ANSWERS_EACH), bench.new_id())
        content = write_table(table, format)
        return {"content": content, "file": bench.save(content, format), "csv": bench.save(table.write_csv().encode())}

    def floor(given):
        parse(io.BytesIO(given.content))
        Shell(bench).load(given.csv)

    def upload(given):
        bench.api.upload(f"/v1/banks/{given.bank}/responses/import", given.content, format.media_type)

    bench.compare(
        f"import responses, {format}",
        usual,
        "answers",
        floor,
        lambda size: SimpleNamespace(bank=new_bank(bench), **files(size)),
        http=upload,
        cli=lambda given: ["import", "responses", given.bank, given.file],
        python=lambda given: import_responses(bench.database, SYSTEM, given.bank, given.content, format),
    )
