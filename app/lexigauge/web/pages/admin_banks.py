"""An admin's banks: filling them, and seeing what their answers show."""

from contextlib import suppress
from typing import Literal

from fastapi import Response

from lexigauge.features.banks.check import check_items
from lexigauge.features.banks.check_schemas import BankLanguages
from lexigauge.features.banks.item_files import export_items, import_items
from lexigauge.features.banks.items import current_items
from lexigauge.features.banks.schemas import BankChange, NewBank
from lexigauge.features.banks.service import change_bank, create_bank, get_bank
from lexigauge.features.calibration.fairness import differential_functioning
from lexigauge.features.calibration.schemas import GroupChoice
from lexigauge.features.calibration.service import get_calibration
from lexigauge.features.common.dependencies import MAX_FILE_BYTES
from lexigauge.features.common.downloads import download
from lexigauge.features.common.paging import PageRequest
from lexigauge.features.common.schemas import parse
from lexigauge.features.knowledge.embeddings import analyse_embeddings
from lexigauge.features.knowledge.kind import KIND as KNOWLEDGE
from lexigauge.features.registry.service import active_version_id, list_versions
from lexigauge.features.responses.exporting import export_responses
from lexigauge.features.responses.schemas import FileOptions
from lexigauge.features.responses.service import import_responses
from lexigauge.features.senses.service import analyse_senses
from lexigauge.kit.errors import ConflictError, InvalidInputError, NotFoundError
from lexigauge.kit.tables import Format
from lexigauge.web import charts
from lexigauge.web.classrooms import all_banks
from lexigauge.web.rendering import counted, url
from lexigauge.web.routing import page_router, refused_on
from lexigauge.web.visits import AdminVisit

router = page_router("/admin/banks")


@router.get("")
def banks_page(visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        banks = all_banks(connection, visit.caller)
    return visit.show("admin/banks.html", banks=banks)


@router.post("")
@refused_on(banks_page)
def make_bank(visit: AdminVisit) -> Response:
    with visit.database.write() as connection:
        bank = create_bank(connection, visit.caller, parse(NewBank, visit.given("id", "language", "title")))
    return visit.go(url("admin", "banks", bank.id), "The bank is ready for its items.")


@router.get("/{bank}")
def bank_page(bank: str, visit: AdminVisit) -> Response:
    calibration = None
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        items = current_items(connection, found)
        with suppress(NotFoundError):
            calibration = get_calibration(connection, found)
    in_use = [item for item in calibration.items if item.status != "quarantined"] if calibration else []
    flagged = [(item, flags) for item in in_use if (flags := [f for f in item.flags if f.code != "few_answers"])]
    quarantined = [item for item in items if item.status == "quarantined"]
    return visit.show(
        "admin/bank.html",
        bank=found,
        size=len(items),
        calibration=calibration,
        quarantined=quarantined,
        flagged=flagged,
    )


@router.post("/{bank}/title")
@refused_on(bank_page)
def retitle_bank(bank: str, visit: AdminVisit) -> Response:
    change = parse(BankChange, {"title": visit.given("title").get("title")})
    with visit.database.write() as connection:
        change_bank(connection, visit.caller, get_bank(connection, visit.caller, bank), change)
    return visit.go(url("admin", "banks", bank), "Saved.")


@router.post("/{bank}/items", max_body_size=MAX_FILE_BYTES)
@refused_on(bank_page)
def upload_items(bank: str, visit: AdminVisit) -> Response:
    file = visit.file("items")
    saved = import_items(visit.database, visit.caller, bank, file.content, file.media_type)
    told = f"Items: {saved.created:,} new, {saved.updated + saved.revised:,} changed, {saved.unchanged:,} unchanged."
    rescored = f" Rescored {counted(saved.rescored, 'answer')}." if saved.rescored else ""
    return visit.go(url("admin", "banks", bank), told + rescored)


@router.post("/{bank}/answers", max_body_size=MAX_FILE_BYTES)
@refused_on(bank_page)
def upload_answers(bank: str, visit: AdminVisit) -> Response:
    file, options = visit.file("answers"), parse(FileOptions, visit.given("date", "cells"))
    stored = import_responses(visit.database, visit.caller, bank, file.content, file.media_type, options)
    told = (
        f"Imported {counted(stored.imported, 'answer')}, with {counted(stored.learners_created, 'new learner')} and "
        f"{counted(stored.items_created, 'new item')}. Stored already: {stored.already_stored:,}."
    )
    return visit.go(url("admin", "banks", bank), told)


@router.get("/{bank}/download")
def download_bank(bank: str, visit: AdminVisit, part: Literal["items", "answers"] = "items") -> Response:
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        if part == "items":
            table = export_items(connection, found)
        else:
            table = export_responses(connection, visit.caller, found)
    return download(table, Format.CSV, f"{bank}-{part}")


@router.get("/{bank}/check")
def bank_check_page(bank: str, visit: AdminVisit, options_language: str = "") -> Response:
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        items = current_items(connection, found)
    visit.typed["options_language"] = options_language
    languages = parse(BankLanguages, visit.given("options_language") | {"language": found.language})
    check = check_items(items, languages.language, languages.options_language)
    return visit.show("admin/check.html", bank=found, check=check)


@router.get("/{bank}/senses")
def senses_page(bank: str, visit: AdminVisit) -> Response:
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
    analysis = analyse_senses(visit.database, visit.caller, bank)
    measures = ("difficulty", "discrimination") if analysis.pairs else ()
    plots = {measure: charts.senses(analysis.pairs, measure) for measure in measures}
    return visit.show("admin/senses.html", bank=found, analysis=analysis, plots=plots)


@router.get("/{bank}/embeddings")
def embeddings_page(bank: str, visit: AdminVisit) -> Response:
    """Of the active model or, if none is active, of the newest."""
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        active = active_version_id(connection, KNOWLEDGE.name, bank)
        newest = list_versions(connection, PageRequest(limit=1), KNOWLEDGE.name, bank).items
        analysis = analyse_embeddings(connection, visit.caller, bank, active or newest[0].id) if newest else None
    plot = analysis and charts.embeddings(analysis)
    return visit.show("admin/embeddings.html", bank=found, analysis=analysis, plot=plot, active=active)


@router.get("/{bank}/fairness")
def fairness_page(bank: str, visit: AdminVisit, by: str = "first_language") -> Response:
    visit.typed["by"], analysis, missing = by, None, ""
    with visit.database.read() as connection:
        found = get_bank(connection, visit.caller, bank)
        words = {item.id: item.word for item in current_items(connection, found)}
        try:
            analysis = differential_functioning(connection, found, parse(GroupChoice, {"by": by}))
        except (ConflictError, InvalidInputError, NotFoundError) as error:
            missing = str(error)
    return visit.show("admin/fairness.html", bank=found, analysis=analysis, missing=missing, words=words)
