"""Modules around a kernel, and modules beside it in which its symbols mean something else."""

import re

from tests.execution.generator.recipes import Dice
from tests.execution.generator.writer import File


def _module(file: File, header: str, body: str) -> str:
    indented = "\n".join(line and file.indent + line for line in body.split("\n"))
    return f"{header} {{\n{indented}\n}}"


def _namesake(declaration: str, element: str) -> str | None:
    """A constant for a global, and a function that does nothing for one that has no result."""
    if found := re.match(r"memref\.global .*?(@\w+ : memref<\w+>)", declaration):
        value = "9" if found[1].endswith(("i32>", "index>")) else "9.0"
        is_usual = found[1].endswith(f"{element}>")
        return f'memref.global "private" constant {found[1]} = dense<{value}>' if is_usual else None
    header = declaration.partition("\n")[0].removesuffix(" {")
    if not header.startswith("func.func") or "->" in header:
        return None
    return re.sub(r"\((?=[^%)])", "(%unused: ", header, count=1) + " {\n  return\n}"


def in_modules(file: File, dice: Dice, body: str) -> str:
    namesakes = (_namesake(each, file.element) for each in file.declarations.values())
    decoys = "\n".join(filter(None, namesakes))
    match dice.pick(("plain", "inner", "beside", "around", "within")):
        case "inner":
            body = _module(file, "module @inner", body)
        case "beside":
            body = f"{_module(file, 'module @other', decoys)}\n{_module(file, 'module @own', body)}"
        case "around":
            body = f"{decoys}\n{_module(file, 'module @own', body)}"
        case "within":
            body = f"{_module(file, 'module @other', decoys)}\n{body}"
    return _module(file, "module", body)
