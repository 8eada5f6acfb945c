"""Reading files of passages and of synonyms."""

import polars as pl

from lexigauge.features.passages.schemas import MAX_PASSAGE, MAX_STATEMENT
from lexigauge.kit.errors import InvalidInputError
from lexigauge.kit.tables import Table, TableLimits, read_table
from lexigauge.kit.tables.limits import MEGABYTE
from lexigauge.kit.tables.table import as_scores, keywords
from lexigauge.ml.korean.text import is_korean
from lexigauge.ml.passages.corpus import LabelledPassage, text_id

_LIMITS = TableLimits(file_bytes=64 * MEGABYTE, rows=200_000)
_MAX_SYNONYMS = 100
_PASSAGE_COLUMNS = {
    "passage": ["premise", "지문"],
    "statement": ["hypothesis", "진술", "선지"],
    "label": ["truth", "정답"],
}
_LABELS = dict.fromkeys(["참", "o", "t", "entailment"], 1) | dict.fromkeys(
    ["거짓", "x", "f", "neutral", "contradiction"], 0
)


def read_passages(content: bytes, media_type: str) -> list[LabelledPassage]:
    """A row per passage, or per labelled statement with its passage repeated."""
    table = read_table(content, media_type, expect=["passage"], aliases=_PASSAGE_COLUMNS, limits=_LIMITS)
    table.text("passage", required=True)
    texts, statements = _korean(table, "passage", MAX_PASSAGE), _korean(table, "statement", MAX_STATEMENT)
    labels = _labels(table, statements)
    ids = {text: text_id(text) for text in texts.unique()}
    passages: dict[str, LabelledPassage] = {}
    first_rows: dict[tuple[str, str], int] = {}
    for index, (text, statement, label) in enumerate(zip(texts, statements, labels, strict=True)):
        passage = passages.setdefault(ids[text], LabelledPassage(text))
        if statement is None:
            continue
        first = first_rows.setdefault((ids[text], text_id(statement)), index)
        if first == index:
            passage.statements[statement] = bool(label)
        elif labels[first] != label:
            raise table.error(index, "label", f"row {table.rows[first]} labels this statement the other way; keep one")
    if not passages:
        raise InvalidInputError("the file has no passages")
    return list(passages.values())


def read_synonyms(content: bytes, media_type: str) -> list[list[str]]:
    """A row per set of words that mean the same, with or without a headword."""
    aliases = {"synonyms": ["lemmas", "words", "유의어"], "word": ["단어"]}
    table = read_table(content, media_type, expect=["synonyms"], aliases=aliases, limits=_LIMITS)
    table.require("synonyms")
    listed = table.lists("synonyms")
    table.refuse(listed.list.len() > _MAX_SYNONYMS, "synonyms", f"a set may have at most {_MAX_SYNONYMS} words")
    table.refuse(table.text("synonyms").str.contains(r"^[^\[|]*[,;]"), "synonyms", "split the words of {value} by |")
    rows = zip(table.text("word"), listed.to_list(), strict=True)
    sets = [list(dict.fromkeys(filter(None, [word, *(others or ())]))) for word, others in rows]
    sets = [words for words in sets if len(words) > 1]
    if not any(is_korean(" ".join(words)) for words in sets):
        raise InvalidInputError('no row has two or more Korean words; split them by | in the column "synonyms"')
    return sets


def _korean(table: Table, column: str, limit: int) -> pl.Series:
    cells = table.text(column)
    table.refuse(cells.str.len_chars() > limit, column, f"the text is longer than the limit of {limit:,} characters")
    foreign = [text for text in cells.drop_nulls().unique() if not is_korean(text)]
    table.refuse(cells.is_in(pl.Series(foreign, dtype=pl.String).implode()), column, "{value} is not Korean")
    return cells


def _labels(table: Table, statements: pl.Series) -> pl.Series:
    cells = table.text("label")
    labels = as_scores(cells).fill_null(keywords(cells).replace_strict(_LABELS, default=None, return_dtype=pl.Int8))
    if statements.is_not_null().any():
        table.require("label")
    table.refuse(statements.is_not_null() & cells.is_null(), "label", "the statement has no label; use true or false")
    table.refuse(cells.is_not_null() & labels.is_null(), "label", "{value} is not a label; use true or false")
    table.refuse(cells.is_not_null() & statements.is_null(), "statement", "there is a label but no statement")
    return labels
