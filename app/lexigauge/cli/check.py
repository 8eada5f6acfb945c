from pathlib import Path

import click


@click.command("check")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--language", default="en", help="Of the words and sentences.")
@click.option("--options-language", help="Of the options, if they are translations.")
@click.option("--encoding", help="Of a text file that is not UTF-8, such as windows-1252.")
@click.option("--format", "output", type=click.Choice(["text", "json"]), default="text")
def command(file: Path, language: str, options_language: str | None, encoding: str | None, output: str) -> None:
    """Find faults in the wording of a FILE of items. Needs no server; exits with 1 if there are any."""
    from lexigauge.features.banks.check import check_items
    from lexigauge.features.banks.check_schemas import BankLanguages
    from lexigauge.features.banks.item_files import read_items
    from lexigauge.features.common.schemas import parse
    from lexigauge.kit.tables import load_file

    languages = parse(BankLanguages, {"language": language, "options_language": options_language})
    check = check_items(read_items(*load_file(file, encoding)).items, languages.language, languages.options_language)
    if output == "json":
        click.echo(check.model_dump_json(indent=2))
    else:
        lines = [f"{finding.item or 'whole bank'}: {finding.rule}: {finding.message}" for finding in check.findings]
        lines += [f"not checked: {reason}" for reason in check.not_checked]
        click.echo("\n".join([*lines, f"Items checked: {check.items:,}. Findings: {len(check.findings):,}."]))
    if check.findings:
        raise SystemExit(1)
