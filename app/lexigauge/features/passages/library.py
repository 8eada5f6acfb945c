"""The passages, labelled statements and synonyms that a passage job learns from."""

from collections import defaultdict
from collections.abc import Sequence

import sqlalchemy as sa

from lexigauge.db.statements import among, upsert
from lexigauge.db.tables.passages import passage_statements, passages, synonym_sets
from lexigauge.features.access import audit
from lexigauge.features.access.caller import Caller
from lexigauge.features.common.paging import Page, PageRequest, fetch_page
from lexigauge.features.passages.schemas import ImportedPassages, ImportedSynonyms, StoredPassage
from lexigauge.kit.errors import NotFoundError
from lexigauge.ml.passages.corpus import LabelledPassage, text_id


def store_passages(connection: sa.Connection, caller: Caller, new: Sequence[LabelledPassage]) -> ImportedPassages:
    """A passage that is stored already gains the statements, and a statement takes its latest label."""
    rows = [{"id": passage.id, "text": passage.text} for passage in new]
    insert = upsert(connection, passages).on_conflict_do_nothing().returning(passages.c.pk)
    created = len(connection.execute(insert, rows).all())
    named = among(connection, passages.c.id, (passage.id for passage in new))
    pks = {row.id: row.pk for row in connection.execute(sa.select(passages.c.id, passages.c.pk).where(named))}
    statements = [
        {"passage_pk": pks[passage.id], "id": text_id(text), "text": text, "truth": truth}
        for passage in new
        for text, truth in passage.statements.items()
    ]
    if statements:
        label = upsert(connection, passage_statements)
        relabel = {"truth": label.excluded.truth}
        connection.execute(label.on_conflict_do_update(index_elements=["passage_pk", "id"], set_=relabel), statements)
    imported = ImportedPassages(passages=len(new), new_passages=created, statements=len(statements))
    audit.record(connection, caller, "passages.import", **imported.model_dump())
    return imported


def list_passages(connection: sa.Connection, page: PageRequest) -> Page[StoredPassage]:
    count = sa.select(sa.func.count()).where(passage_statements.c.passage_pk == passages.c.pk).scalar_subquery()
    query = sa.select(passages, count.label("statements"))
    return fetch_page(connection, query, passages.c.pk, page, StoredPassage.model_validate)


def delete_passage(connection: sa.Connection, caller: Caller, passage_id: str) -> None:
    if not connection.execute(passages.delete().where(passages.c.id == passage_id)).rowcount:
        raise NotFoundError(f'there is no passage "{passage_id}"')
    audit.record(connection, caller, "passage.delete", passage=passage_id)


def load_passages(connection: sa.Connection) -> list[LabelledPassage]:
    statements: defaultdict[int, dict[str, bool]] = defaultdict(dict)
    for row in connection.execute(sa.select(passage_statements).order_by(passage_statements.c.id)):
        statements[row.passage_pk][row.text] = row.truth
    rows = connection.execute(sa.select(passages).order_by(passages.c.pk))
    return [LabelledPassage(row.text, statements[row.pk]) for row in rows]


def replace_synonyms(connection: sa.Connection, caller: Caller, sets: Sequence[list[str]]) -> ImportedSynonyms:
    connection.execute(synonym_sets.delete())
    connection.execute(synonym_sets.insert(), [{"words": words} for words in sets])
    audit.record(connection, caller, "synonyms.import", sets=len(sets))
    return ImportedSynonyms(sets=len(sets))


def load_synonyms(connection: sa.Connection) -> list[list[str]]:
    return list(connection.scalars(sa.select(synonym_sets.c.words).order_by(synonym_sets.c.pk)))
