"""Findings for other programs: JSON, SARIF and GitHub's workflow commands."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from affine_lsp.cli.files import place_of
from affine_lsp.features.results import Finding, Share, severity_of
from affine_lsp.settings import CODES
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span

Entry = dict[str, Any]
_SARIF_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}
_GITHUB_LEVELS = {**_SARIF_LEVELS, "information": "notice", "hint": "notice"}
_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})
_SARIF_BRACES = str.maketrans({"{": "{{", "}": "}}"})  # In SARIF, single braces make placeholders.


def _ends(lines: LineIndex, span: Span) -> Entry:
    (line, column), (end_line, end_column) = place_of(lines, span.start), place_of(lines, span.end)
    return {
        "start": {"line": line, "column": column},
        "end": {"line": end_line, "column": end_column},
    }


def _share(share: Share | None) -> Entry:
    if share is None:
        return {}
    return {"share": {"spent": round(share.spent, 4), "saved": round(share.saved, 4)}}


def entry(path: str, lines: LineIndex, finding: Finding) -> Entry:
    return {
        "path": path,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "fixable": finding.fixable,
        **_share(finding.share),
        **_ends(lines, finding.span),
        "related": [{"message": r.message, **_ends(lines, r.span)} for r in finding.related],
    }


def json_text(entries: Sequence[Entry]) -> str:
    """Puts one finding on each line, for `grep` and `diff`."""
    return "[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n" if entries else "[]\n"


def github_line(found: Entry) -> str:
    start, end = found["start"], found["end"]
    properties = {"file": found["path"], "line": start["line"], "endLine": end["line"]}
    if start["line"] == end["line"]:  # GitHub takes columns on no other annotation.
        properties |= {"col": start["column"], "endColumn": end["column"]}
    properties["title"] = found["code"]
    listed = ",".join(f"{k}={str(v).translate(_GITHUB_PROPERTY)}" for k, v in properties.items())
    notes = [f"line {note['start']['line']}: {note['message']}" for note in found["related"]]
    message = "\n".join([found["message"], *notes]).translate(_GITHUB_DATA)
    return f"::{_GITHUB_LEVELS[found['severity']]} {listed}::{message}\n"


def _sarif_text(text: str) -> Entry:
    """Only `[text](target)` makes a link. Viewers show a backslash before any other bracket."""
    return {"text": text.translate(_SARIF_BRACES).replace("](", "] (")}


def _sarif_location(path: str, place: Entry) -> Entry:
    uri = Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(Path(path)))
    region = {
        "startLine": place["start"]["line"],
        "startColumn": place["start"]["column"],
        "endLine": place["end"]["line"],
        "endColumn": place["end"]["column"],
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _sarif_result(found: Entry) -> Entry:
    return {
        "ruleId": found["code"],
        "ruleIndex": CODES.index(found["code"]),
        "level": _SARIF_LEVELS[found["severity"]],
        "message": _sarif_text(found["message"]),
        "locations": [_sarif_location(found["path"], found)],
        "relatedLocations": [
            {
                "id": number,
                "message": _sarif_text(note["message"]),
                **_sarif_location(found["path"], note),
            }
            for number, note in enumerate(found["related"])
        ],
        "properties": {"fixable": found["fixable"]},
    }


def sarif_text(entries: Sequence[Entry], is_complete: bool) -> str:
    from importlib.metadata import version

    from affine_lsp.features.reference import entries as references
    from affine_lsp.features.reference import explain_code, summary_of

    rules = [
        {
            "id": code,
            "shortDescription": _sarif_text(summary_of(code)),
            "fullDescription": _sarif_text(" ".join(references()[code].details.split())),
            "help": _sarif_text(explain_code(code)),
            "defaultConfiguration": {"level": _SARIF_LEVELS[severity_of(code)]},
        }
        for code in CODES
    ]
    run = {
        "tool": {
            "driver": {"name": "affine-lsp", "version": version("affine-lsp"), "rules": rules}
        },
        "invocations": [{"executionSuccessful": is_complete}],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": list(map(_sarif_result, entries)),
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"
