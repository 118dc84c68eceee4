"""Says what each diagnostic code means, for both `explain CODE` and `docs/diagnostics.md`.

`python -m affine_lsp.features.reference` prints the page.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from textwrap import indent

from affine_lsp.features.results import severity_of


@dataclass(frozen=True)
class CodeReference:
    summary: str
    details: str
    example: str


@cache
def entries() -> dict[str, CodeReference]:
    text = files("affine_lsp.features").joinpath("reference.toml").read_text(encoding="utf-8")
    return {code: CodeReference(**fields) for code, fields in tomllib.loads(text).items()}


def summary_of(code: str) -> str:
    return entries()[code].summary


def explain_code(code: str) -> str:
    entry = entries()[code]
    heading = f"{code} ({severity_of(code)}): {entry.summary}"
    return f"{heading}\n\n{entry.details}\nExample:\n\n{indent(entry.example.rstrip(), '    ')}"


def reference_page() -> str:
    rows = [
        f"| [`{code}`](#{code}) | {severity_of(code)} | {entry.summary} |"
        for code, entry in entries().items()
    ]
    sections = [
        f"## {code}\n\n{entry.summary}\n\n{entry.details}\n```mlir\n{entry.example}```\n"
        for code, entry in entries().items()
    ]
    return "\n".join(
        [
            "<!-- Printed by `python -m affine_lsp.features.reference`. -->",
            "# Diagnostics\n",
            "`affine-lsp explain CODE` prints the same text. To silence a finding and keep `fix`",
            "off it, put `// affine-lsp: ignore[CODE, ...]` on the op's line or the line above.\n",
            "| Code | Severity | Marks |\n|---|---|---|",
            *rows,
            "",
            *sections,
        ]
    )


if __name__ == "__main__":
    print(reference_page(), end="")
