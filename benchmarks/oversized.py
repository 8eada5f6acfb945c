"""Input past each limit, sent to a real server whose memory is capped. Linux only.

python -m benchmarks.oversized [WORD]    only the cases whose names hold the word

Exits with 1 unless each is refused within a second, and the cap is shown to bind.
"""

import io
import json
import re
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from urllib.parse import urlencode

import httpx
import polars as pl

from benchmarks.common import print_table
from benchmarks.memory import forget_peak, megabytes
from lexigauge.kit.tables import Format, write_table
from tests.support.processes import live_service
from tests.web.visitors import sign_in

MB = 2**20
CAP_MB = 1024
"""Above what the idle API process holds."""
SECONDS = 1

BANK = "/v1/banks/english"
ANSWERS = f"{BANK}/responses/import"
CSV, LINES, XLSX = Format.CSV.media_type, Format.JSONL.media_type, Format.XLSX.media_type
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
HEADER = b"learner,item,correct\n"
ENGLISH, KOREAN = "The cat sat on the mat. ", "수달은 주로 밤에 움직인다. "


def in_chunks(body):
    """httpx states no length for these, and sends them much faster than one large piece."""
    return (body[at : at + MB] for at in range(0, len(body), MB))


def workbook(*rows):
    """A real one, with these pieces of XML as its rows."""
    source, output = zipfile.ZipFile(io.BytesIO(write_table(pl.DataFrame({"a": [1]}), Format.XLSX))), io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in source.namelist():
            before, tag, after = source.read(name).partition(b"</sheetData>")
            with book.open(name, "w") as part:
                for piece in (before, *(rows if tag else ()), tag, after):
                    part.write(piece)
    return output.getvalue()


def bodies():
    yield "JSON of 5 MB", "/v1/sessions", JSON, b" " * 5 * MB
    yield "JSON of 5 MB, no length stated", "/v1/sessions", JSON, in_chunks(b" " * 5 * MB)
    yield "file of 257 MB", ANSWERS, CSV, b"a" * 257 * MB
    yield "file of 257 MB, no length stated", ANSWERS, CSV, in_chunks(b"a" * 257 * MB)
    yield "form of 5 MB", "/essays", FORM, b"a=" + b"a" * 5 * MB
    yield "JSON, 2 million levels", "/v1/sessions", JSON, b"[" * 2_000_000 + b"]" * 2_000_000
    yield "JSON, 17 levels", "/v1/jobs", JSON, b'{"kind":"calibration","options":' + b'{"a":' * 17 + b"1" + b"}" * 18
    yield (
        "JSON, 300,000 unknown fields",
        "/v1/sessions",
        JSON,
        json.dumps(dict.fromkeys(range(300_000), 0), separators=",:"),
    )
    yield "JSON, a million answers in a batch", f"{BANK}/responses/batch", JSON, json.dumps({"responses": [{}] * 10**6})
    yield (
        "JSON, 4 million targets",
        f"{BANK}/predictions",
        JSON,
        json.dumps({"learners": [], "targets": [{}] * 4_000_000}),
    )


def tables():
    many = 5_000_001
    yield "CSV, 5,000,001 rows", ANSWERS, CSV, HEADER + b"a,b,1\n" * many
    yield "CSV, 250 MB of rows", ANSWERS, CSV, HEADER + b"a,b,1\r\n" * (250 * MB // 7)
    yield "CSV, 16,385 columns", ANSWERS, CSV, b"learner" + b",a" * 16_384 + b"\n"
    yield "CSV, 250 MB of columns", ANSWERS, CSV, b"learner" + b",a" * (125 * MB) + b"\n"
    yield (
        "CSV, 51 million cells",
        ANSWERS,
        CSV,
        b"learner" + b",a" * 9999 + b"\n" + (b"a" + b",1" * 9999 + b"\n") * 5100,
    )
    yield (
        "CSV, 51 million cells, quoted",
        ANSWERS,
        CSV,
        b'"learner"' + b",a" * 9999 + b"\n" + (b'"a"' + b",1" * 9999 + b"\n") * 5100,
    )
    yield "CSV, a cell of 100,001 characters", ANSWERS, CSV, HEADER + b"a" * 100_001 + b",b,1\n"
    yield "CSV, a cell of 250 MB", ANSWERS, CSV, HEADER + b"a" * 250 * MB + b",b,1\n"
    yield "CSV, a cell of 250 MB, quoted", ANSWERS, CSV, HEADER + b'"' + b"a" * 250 * MB + b'",b,1\n'
    yield "CSV, 6 million answers, wide", ANSWERS, CSV, wide_answers(6000, 1000)
    yield "CSV, 45 million answers, wide", ANSWERS, CSV, wide_answers(45_000, 1000)
    yield "CSV, 100,001 items", f"{BANK}/items/import", CSV, b"item\n" + b"a\n" * 100_001
    yield "CSV, 20,001 names", "/v1/classes/c/learners/import", CSV, b"name\n" + b"a\n" * 20_001
    yield "CSV, 25,001 essays", "/v1/essays/import", CSV, b"text\n" + b"a\n" * 25_001
    yield "CSV, 200,001 passages", "/v1/passages/import", CSV, b"passage\n" + b"a\n" * 200_001
    yield "JSON Lines, 5,000,001 rows", ANSWERS, LINES, b'{"item":1}\n' * many
    yield "JSON Lines, 200,000 keys", ANSWERS, LINES, "".join(f'{{"k{key}":1}}\n' for key in range(200_000))
    yield "JSON Lines, a line of 250 MB", ANSWERS, LINES, b'{"item":"' + b"a" * 250 * MB + b'"}\n'
    yield "JSON Lines, 9 levels", ANSWERS, LINES, b'{"a":' * 9 + b"1" + b"}" * 9
    yield "JSON Lines, 2 million levels", ANSWERS, LINES, b'{"a":' * 2_000_000 + b"1" + b"}" * 2_000_000
    yield "xlsx that unpacks to 513 MB", ANSWERS, XLSX, workbook(*[b"<row/>" * (MB // 6 + 1)] * 513)
    yield (
        "xlsx with a cell at XFD1048576",
        ANSWERS,
        XLSX,
        workbook(b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
    )


def wide_answers(learners, items):
    header = "learner" + "".join(f",i{item}" for item in range(items))
    return "\n".join([header, *(f"l{learner}" + ",1" * items for learner in range(learners))])


def texts():
    """Each is nearly as long as a body may be, except those past a limit that only reading the text can find."""
    english, korean, wordy, one = ENGLISH * 160_000, KOREAN * 90_000, "a " * 200_000, {"learner": "a"}
    targets = [{"word": "cat", "sentence": f"{number} {ENGLISH * 200}"} for number in range(3000)]
    for name, path, body in (
        ("coverage, 4 MB", f"{BANK}/coverage", one | {"text": english}),
        ("coverage, 200,000 words", f"{BANK}/coverage", one | {"text": wordy}),
        ("ranking, a text of 4 MB", f"{BANK}/text-ranking", one | {"texts": [english]}),
        ("ranking, 40 texts of 24,000 words", f"{BANK}/text-ranking", one | {"texts": [ENGLISH * 4000] * 40}),
        (
            "predictions, a sentence of 4 MB",
            f"{BANK}/predictions",
            {"learners": ["a"], "targets": [{"word": "cat", "sentence": english}]},
        ),
        ("predictions, 14 MB of sentences", f"{BANK}/predictions", {"learners": ["a"], "targets": targets}),
        ("an item's sentence of 4 MB", f"{BANK}/items", {"id": "a", "word": "cat", "sentence": english}),
        ("a name of 4 MB", "/v1/learners", {"id": "b", "name": english}),
        ("storing an essay of 4 MB", "/v1/essays", {"language": "es", "level": 1, "text": english}),
        ("ordering an essay of 4 MB", "/v1/essays/order", {"language": "es", "essays": [english, ENGLISH * 2]}),
        ("ordering 40 essays of 96 kB", "/v1/essays/order", {"language": "es", "essays": [ENGLISH * 4000] * 40}),
        ("scoring a passage of 3 MB", "/v1/passages/score", {"passage": korean, "statements": [KOREAN]}),
        ("scoring a statement of 3 MB", "/v1/passages/score", {"passage": KOREAN, "statements": [korean]}),
        (
            "marking a question of 3 MB",
            "/v1/passages/mark",
            {"question": korean, "statements": [KOREAN], "key": 0, "choice": 0},
        ),
    ):
        yield name, path, JSON, json.dumps(body, ensure_ascii=False)


def forms(csrf):
    english, korean = ENGLISH * 160_000, KOREAN * 30_000
    for name, path, fields in (
        ("text page, 4 MB", "/classes/c/text", {"text": english}),
        ("text page, 200,000 words", "/classes/c/text", {"text": "a " * 200_000}),
        ("essay page, 4 MB", "/essays", {"language": "es", "Essay A": english, "Essay B": ENGLISH * 2}),
        (
            "learner's page, an essay of 4 MB",
            "/classes/c/learners/a/essays",
            {"language": "es", "level": 1, "text": english},
        ),
        ("passage page, 1 MB", "/passages", {"passage": korean, "statements": KOREAN}),
        ("class page, a million names", "/classes", {"name": "d", "names": "a\n" * 10**6}),
    ):
        yield name, path, FORM, urlencode({"csrf": csrf, **fields})


def cap_memory(server):
    cap = int(megabytes(server.process.pid, "VmData") + CAP_MB) * MB
    resource.prlimit(server.process.pid, resource.RLIMIT_CORE, (0, 0))
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))
    return cap


def send(api, path, media_type, body):
    """The status (none if the server died), the reason given, the seconds, and the memory that it took."""
    pid, content = api.server.process.pid, body.encode() if isinstance(body, str) else body
    headers = {"Content-Type": media_type}
    if isinstance(content, bytes):
        headers["Content-Length"], content = str(len(content)), in_chunks(content)
    forget_peak(pid)
    before, start = megabytes(pid), time.perf_counter()
    try:
        response = api.request("POST", path, headers, content=content)
    except httpx.TransportError:
        return None, "the server died", time.perf_counter() - start, 0
    seconds = time.perf_counter() - start
    is_problem = response.headers["content-type"].endswith("problem+json")
    return (
        response.status_code,
        response.json()["detail"] if is_problem else "",
        seconds,
        max(megabytes(pid) - before, 0),
    )


def main():
    word, rows, failed = "".join(sys.argv[1:2]), [], []
    with tempfile.TemporaryDirectory() as home, live_service(Path(home), "--no-worker") as api:
        api.upload(ANSWERS, HEADER + b"a,b,1")
        api.post("/v1/classes", {"id": "c", "learners": ["a"]})
        csrf = sign_in(api.http, api.key)
        api.http.get("/classes/c")  # waits for what the server loads after its start
        cap = cap_memory(api.server)
        for cases in (bodies(), tables(), texts(), forms(csrf)):
            for name, *request in (case for case in cases if word in case[0]):
                status, reason, seconds, memory = send(api, *request)
                print(
                    f"{name}: {status} in {seconds:.2f} s, {memory:.0f} MB: {reason[:150]}",
                    file=sys.stderr,
                )
                rows.append([name, status, f"{seconds:.2f}", f"{memory:.0f}"])
                failed += [] if status in (400, 413, 422) and seconds <= SECONDS else [name]
                if status is None:
                    api.server.kill()
                    cap_memory(api.server.start().wait_until_up())
        assert api.get(f"{BANK}/learners/a/report")["answers"] == 1

        # Within every limit, so nothing refuses it; but it needs more memory than the cap leaves.
        within = HEADER + "".join(f"{row:040},{row % 40},1\n" for row in range(4_999_000)).encode()
        send(api, ANSWERS, CSV, within)
        shortage = re.search(r"MemoryError|memory allocation of \d+ bytes failed", api.server.log.read_text())
        failed += [] if shortage else ["the cap does not bind"]
    print_table(["Input", "Status", "Seconds", "Added MB"], rows)
    print(f"\nRLIMIT_DATA was {cap // MB:,} MB. An allowed file that needs more: {shortage and shortage[0]}.")
    if failed:
        raise SystemExit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
