"""Breaks a valid text in one place, and asks mlir-opt which of many texts it rejects."""

import re
import subprocess

_TOKEN = re.compile(r'//.*|"[^"\n]*"|[%@#!^][\w$.]+|\d+(?:\.\d+)?|[a-z]\w*(?:\.\w+)*|->|\S')
_SEPARATOR = "\n// -----\n"
_TYPES = ("f32", "f64", "i1", "i32", "i64", "index")


def _kind(token):
    if token in _TYPES:
        return "type"
    return (
        "op"
        if re.match(r'"?(affine|arith|memref|scf|func|cf|math)\.', token)
        else "digit"
        if token[0].isdigit()
        else token[0]
    )


def break_once(text, random):
    tokens = [found for found in _TOKEN.finditer(text) if not found[0].startswith("//")]
    token = random.choice(tokens)
    start, end = token.span()
    lines = text.split("\n")
    line = text.count("\n", 0, start)
    way = random.choice(("drop", "double", "swap", "swap", "swap", "misspell", "line"))
    if way == "line":
        lines[line : line + 2] = random.choice(
            (
                lines[line + 1 : line + 2],
                lines[line : line + 2][::-1],
                [lines[line], *lines[line:][:2]],
            )
        )
        return "\n".join(lines)
    if way == "swap":
        alike = [other[0] for other in tokens if _kind(other[0]) == _kind(token[0])]
        replacement = random.choice(_TYPES if token[0] in _TYPES else alike)
    elif way == "misspell":
        at = random.randrange(len(token[0]))
        replacement = token[0][:at] + token[0][at + 1 :]
    else:
        replacement = "" if way == "drop" else f"{token[0]} {token[0]}"
    return text[:start] + replacement + text[end:]


def rejections(texts):
    """For each text, whether mlir-opt rejects it or crashes on it."""
    command = ["mlir-opt-22", "--split-input-file", "--allow-unregistered-dialect"]
    run = subprocess.run(
        command, input=_SEPARATOR.join(texts).encode(), capture_output=True, timeout=120
    )
    if run.returncode not in (0, 1):
        if len(texts) == 1:
            return [True]
        return rejections(texts[: len(texts) // 2]) + rejections(texts[len(texts) // 2 :])
    outputs = run.stdout.split(_SEPARATOR.strip().encode())
    assert len(outputs) == len(texts)
    return [not output.strip() for output in outputs]
