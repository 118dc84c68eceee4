"""A pass of a dump is blamed where that is certain, and nowhere else."""

import re
import subprocess
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.cli.verify import run_verify
from affine_lsp.ir.document import Document
from affine_lsp.syntax.dumps import dump_header
from tests.execution.mlir_tools import OPT

FIXTURES = sorted(Path(__file__).with_name("dumps").glob("*.mlir"))
SWEEP = (Path(__file__).parents[2] / "examples" / "sweep.mlir").read_text()


def f(value, name="f", visibility=""):
    """Returns a function whose result is the value."""
    return f"""func.func {visibility} @{name}() -> i32 {{
  %c = arith.constant {value} : i32
  return %c : i32
}}
"""


def calling(callee, name="main"):
    return f"""func.func @{name}() -> i32 {{
  %r = func.call @{callee}() : () -> i32
  return %r : i32
}}
"""


def module(*ops, name="", kind="module"):
    return f"{kind} {name} {{\n{''.join(ops)}}}\n"


def printed(when, name, text, scope=""):
    anchor = f" ('func.func' operation: @{scope})" if scope else ""
    return f"// -----// IR Dump {when} ({name}){anchor} //----- //\n{text}\n"


def before(name, text, scope=""):
    return printed("Before Pass", name, text, scope)


def after(name, text, scope=""):
    return printed("After Pass", name, text, scope)


def failed(name, text):
    return printed("After Pass Failed", name, text)


def verdicts(text):
    return [f"{v.function} {v.pass_name} {v.verdict}" for v in affine_lsp.verify(text)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", FIXTURES, ids=lambda path: path.stem)
def test_fixture(path, line_end):
    text = path.read_text()
    expected, found = re.findall("// VERDICT: (.*)", text), verdicts(text.replace("\n", line_end))
    assert len(found) == len(expected)
    for line, pattern in zip(found, expected):
        subject, _, answers = pattern.rpartition(" ")
        assert line in [f"{subject} {answer}" for answer in answers.split("|")]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("CSE", ("CSE", "", False, None)),
        ("CSE Failed", ("CSE", "", True, None)),
        ("CSE Failed (cse)", ("CSE", "cse", True, None)),
        ("(anonymous namespace)::P ()", ("(anonymous namespace)::P", "", False, None)),
        ("a::P<b::C> (a.p) ('builtin.module' operation)", ("a::P<b::C>", "a.p", False, "")),
        ("P (p) ('func.func' operation: @a (b))", ("P", "p", False, "a (b)")),
        ("CSEPass: cse", ("CSEPass", "cse", False, None)),
        ("P Failed: p{a=1 b=(c)} ('func.func' operation: @f)", ("P", "p", True, "f")),
        ("P: p{" + "option=1 " * 2000 + "} Failed", ("P", "p", True, None)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_header_is_read_in_each_spelling(title, expected):
    text = f"// -----// IR Dump After {title} //----- // \r\n"
    header = dump_header(Document(text).tree.sections[-1])
    symbol = header.anchor and header.anchor[1]
    assert (header.pass_name, header.argument, header.has_failed, symbol) == expected


GLOBAL = 'memref.global "private" constant @w : memref<i32> = dense<1>\n'
READING = """func.func @f() -> i32 {
  %w = memref.get_global @w : memref<i32>
  %c = affine.load %w[] : memref<i32>
  return %c : i32
}
"""
LONGER = f(2).replace("  return", "  %d = arith.addi %c, %c : i32\n  return")
INVALID = f(1).replace("return %c", "return %nope")
UNREADABLE = f(1).replace("()", "(%x: i32 k.mlir:2:3)")
IDENTITY = """func.func private @id(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  return %x : i32
}
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %r = func.call @id(%one) : (i32) -> i32
  return %r : i32
}
"""
WRAPPED = IDENTITY.replace("-> i32 {", "-> i32 attributes {llvm.emit_c_interface} {", 1)
A1, B2 = module(f(1), name="@a"), module(f(2), name="@b")
CASES = {
    "a function keeps its path when it is printed alone": (
        after("p", module(module(module(f(1), name="@b"), name="@a"), name="@top"))
        + after("q", f(2))
        + after("r", module(f(2), name="@b")),
        ["a::b::f q different", "a::b::f r equivalent"],
    ),
    "so it does in a gpu module": (
        after("p", module(module(f(1), name="@g", kind="gpu.module")))
        + after("q", module(f(2), name="@g", kind="gpu.module")),
        ["g::f q different"],
    ),
    "a nested module that is printed alone removes nothing": (
        after("p", module(f(1, "outer"), A1)) + after("q", A1),
        ["a::f q equivalent"],
    ),
    "namesakes that swap their bodies are told apart": (
        before("p", module(A1, B2))
        + after("p", module(module(f(2), name="@a"), module(f(1), name="@b"))),
        ["a::f p different", "b::f p different"],
    ),
    "so are those of unnamed modules": (
        before("p", module(module(f(1)), module(f(2))))
        + after("p", module(module(f(1)), module(f(1)))),
        ["f p equivalent", "f p different"],
    ),
    "a callee is that of the caller's module": (
        after("p", module(f(1), module(f(2), calling("f"), name="@a"))) + after("q", f(2, "main")),
        ["a::main q equivalent"],
    ),
    "and not the outer one of that name": (
        after("p", module(f(1), module(f(2), calling("f"), name="@a"))) + after("q", f(1, "main")),
        ["a::main q different"],
    ),
    "a caller is not blamed for its callee's pass": (
        after("p", module(f(1), calling("f")))
        + after("bad", f(2))
        + after("q", calling("f"))
        + after("r", module(f(2), calling("f"))),
        ["f bad different", "main q equivalent", "f r equivalent", "main r equivalent"],
    ),
    "threads interleave namesakes": (
        before("p", f(1)) + before("p", f(2)) + after("p", f(1)) + after("p", f(2)),
        ["f p unknown", "f p equivalent", "f p equivalent"],
    ),
    "what differs from every namesake is blamed, and hides neither": (
        after("p", module(A1, B2)) + after("q", f(3)) + after("r", f(2)) + after("s", f(1)),
        ["f q different", "b::f r equivalent", "a::f s equivalent"],
    ),
    "a namesake that is shown only later": (
        after("p", f(1)) + after("q", f(2)) + after("r", module(A1, B2)),
        ["f q unknown", "a::f r equivalent", "b::f r equivalent"],
    ),
    "a second input has the same function": (
        (after("p", module(f(1))) + after("q", module(f(1))))
        + (after("p", module(f(2))) + after("q", module(f(2)))),
        ["f q equivalent", "f p unknown", "f q equivalent"],
    ),
    "a second input has a bad pass": (
        (before("p", module(f(1, "g"))) + after("p", module(f(1, "g"))))
        + (before("p", module(f(2))) + after("p", module(f(3)))),
        ["g p equivalent", "f p different"],
    ),
    "a pass between two that are printed": (
        before("p", f(1)) + after("p", f(1)) + before("q", f(2)) + after("q", f(2)),
        ["f p equivalent", "f unprinted passes unknown", "f q equivalent"],
    ),
    "the input of one pass and the output of another": (
        before("p", f(1)) + after("q", f(2)),
        ["f q unknown"],
    ),
    "only the runs of one pass": (after("p", f(1)) + after("p", f(2)), ["f p unknown"]),
    "only inputs": (before("p", f(1)) + before("q", f(2)), ["f p unknown"]),
    "cse adds no op": (after("p", f(1)) + after("cse", LONGER), ["f cse unknown"]),
    "the result shows that passes went unprinted": (
        after("p", f(1)) + after("q", f(2)) + module(f(3)),
        ["f q unknown", "f unprinted passes unknown"],
    ),
    "another function changes under module scope": (
        after("p", module(f(1), f(1, "g")), "f") + after("q", module(f(1), f(2, "g")), "f"),
        ["f q equivalent", "g unprinted passes unknown"],
    ),
    "a header is lost in other output": (
        after("p", f(1)) + "module {" + after("bad", f(2)) + after("q", f(2)),
        ["f q unknown"],
    ),
    "the inliner runs a pass of its own": (
        after("p", module(f(1))) + after("canonicalize", f(2)) + after("inline", module(f(2))),
        ["f canonicalize unknown", "f inline equivalent"],
    ),
    "and is blamed where its input is printed": (
        before("inline", module(f(1)))
        + (before("canonicalize", f(2)) + after("canonicalize", f(2)))
        + after("inline", module(f(2))),
        ["f canonicalize equivalent", "f inline different"],
    ),
    "passes that change nothing print no output": (
        before("p", f(1)) + before("q", f(1)) + after("q", f(2)) + before("r", f(2)),
        ["f q different"],
    ),
    "a private function is fitted to its callers": (
        before("p", module(IDENTITY)) + after("p", module(IDENTITY.replace("n %x", "n %c"))),
        ["id p equivalent", "main p equivalent"],
    ),
    "unless C may call it too": (
        before("p", module(WRAPPED)) + after("p", module(WRAPPED.replace("n %x", "n %c"))),
        ["id p unknown", "main p equivalent"],
    ),
    "or breaks them": (
        before("p", module(f(1, visibility="private"), calling("f")))
        + after("p", module(f(2, visibility="private"), calling("f"))),
        ["f p different", "main p different"],
    ),
    "a signature changes": (
        before("p", module(f(1))) + after("p", module(f(1).replace("()", "(%x: f32)"))),
        ["f p unknown"],
    ),
    "a global is not shown": (before("p", READING) + after("p", f(1)), ["f p unknown"]),
    "a callee's body is not shown beside its caller": (
        before("p", calling("f")) + after("p", f(1, "main")) + before("p", f(1)) + after("p", f(1)),
        ["main p unknown", "f p equivalent"],
    ),
    "a callee is shown to have no body": (
        before("p", calling("f"))
        + after("p", f(1, "main"))
        + before("p", "func.func private @f() -> i32"),
        ["main p different"],
    ),
    "a global is shown": (
        after("p", module(GLOBAL, READING)) + after("q", f(2)),
        ["f q different"],
    ),
    "a public function is removed": (
        before("p", module(f(1), f(1, "g"))) + after("p", module(f(1))),
        ["f p equivalent", "g p different"],
    ),
    "the dump is cut off": (
        before("p", module(f(1), f(1, "g"))) + after("p", module(f(1)))[:-12],
        ["f p unknown", "g p unknown"],
    ),
    "both sides are invalid": (before("p", INVALID) + after("p", INVALID), ["f p unknown"]),
    "both are unreadable": (before("p", UNREADABLE) + after("p", UNREADABLE), ["f p unknown"]),
    "a failed pass leaves invalid IR": (
        before("p", f(1)) + failed("p", INVALID),
        ["f p different"],
    ),
    "a failed pass leaves the same": (before("p", f(1)) + failed("p", f(1)), ["f p unknown"]),
    "only the failure is printed": (failed("p", f(1)), ["f p unknown"]),
}


@pytest.mark.parametrize("name", CASES)
def test_verdicts(name):
    text, expected = CASES[name]
    assert verdicts(text) == expected


@pytest.mark.parametrize(
    "report",
    [
        "===" + "-" * 73 + "===\n   ... Pass statistics report ...\nCSE\n  (S) 0 num-cse'd\n",
        '[\n{"wall": {"duration": 0.0008}, "name": "Parser", "passes": [\n{}]}\n]\n',
        "Pass Manager with 1 passes:\nbuiltin.module(\n  cse\n)\n",
        "mlir-opt: Utils.cpp:12: void f(): Assertion `x' failed.\nStack dump:\n",
    ],
    ids=["statistics", "timing-json", "pipeline", "crash"],
)
def test_a_report_is_no_ir(report):
    text = report + before("p", f(1)) + report + after("p", f(1)) + report
    assert verdicts(text) == ["f p equivalent"]
    assert affine_lsp.check(text) == []


def test_an_undecided_pass_is_listed_among_an_editors_problems():
    text = before("p", f(1)) + after("q", f(2))
    (found,) = affine_lsp.check(text)
    assert (found.code, found.severity, found.start.line) == ("analysis-skipped", "information", 7)
    assert "unprinted" in found.message
    assert affine_lsp.check(text, {"ignore": ["analysis-skipped"]}) == []


BAD = "affine-loop-unroll-jam"
PASSES = f"func.func(canonicalize,{BAD}{{unroll-jam-factor=2}},cse)"
TWINS = module(f(1, "sweep"), name="@a") + module(SWEEP, name="@b")
PROGRAMS = {
    "plain": (SWEEP + f(1), f"symbol-dce,{PASSES},inline"),
    "nested": (TWINS, f"symbol-dce,builtin.module({PASSES})"),
    "split": (f"{f(1, 'sweep')}// -----\n{SWEEP}", PASSES),
}
BOTH = "--mlir-print-ir-before-all --mlir-print-ir-after-all"


def run_opt(program, flags):
    """Threads are off: with them, this pass now and then makes mlir-opt 22 hang."""
    text, passes = PROGRAMS[program]
    command = [OPT, f"--pass-pipeline=builtin.module({passes})", "--mlir-disable-threading"]
    command += ["--split-input-file", "-o", "/dev/null", *flags.split()]
    done = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stderr


@pytest.mark.mlir
@pytest.mark.parametrize("program", PROGRAMS)
@pytest.mark.parametrize(
    ("flags", "is_certain"),
    [
        ("--mlir-print-ir-after-all --mlir-print-op-generic", True),
        (f"{BOTH} --mlir-print-ir-after-change --mlir-timing --mlir-pass-statistics", True),
        (f"{BOTH} --mlir-print-ir-module-scope --mlir-print-debuginfo", True),
        (f"{BOTH} --mlir-print-debuginfo --mlir-pretty-debuginfo", False),
        ("--mlir-print-ir-before-all", False),
        ("--mlir-print-ir-after=canonicalize,cse", False),
        ("--mlir-print-ir-before=canonicalize --mlir-print-ir-after=cse", False),
    ],
)
def test_a_real_dump_blames_the_bad_pass_or_none(program, flags, is_certain):
    found = affine_lsp.verify(run_opt(program, flags))
    assert {v.pass_name for v in found if v.verdict == "different"} == (
        {BAD} if is_certain else set()
    )
    assert any(v.verdict != "equivalent" for v in found)


@pytest.mark.mlir
@pytest.mark.parametrize("flags", ["--mlir-print-ir-after-all", BOTH])
def test_a_folder_of_dumps_gives_each_function_its_path(tmp_path, capsys, flags):
    run_opt("nested", f"{flags} --mlir-print-ir-tree-dir={tmp_path}")
    assert run_verify([str(tmp_path)], {}, "text") == 1
    output = capsys.readouterr().out
    assert output.endswith(
        f"1 different; the first pass to change a result is {BAD}, in @b::sweep\n"
    )
    assert "unknown" not in output
    path, line = re.search(r"after:  (.*):(\d+):\d+", output).groups()
    assert path.endswith(f"_{BAD}.mlir")
    assert "affine.load" in Path(path).read_text().splitlines()[int(line) - 1]


def test_a_folder_is_read_in_the_order_of_its_counters(tmp_path, capsys):
    folder = tmp_path / "builtin_module_no-symbol-name" / "func_func_f"
    folder.mkdir(parents=True)
    with pytest.raises(CannotRun, match="no files of -mlir-print-ir-tree-dir"):
        run_verify([str(tmp_path)], {}, "text")
    (folder / "0_9_p.mlir").write_text(after("p", f(1)))
    (folder / "0_10_q.mlir").write_text(after("q", f(2)))
    assert run_verify([str(tmp_path)], {}, "json") == 1
    assert re.search(r'"pass": "q".*"path": ".*0_9_p.mlir"', capsys.readouterr().out, re.DOTALL)
    (folder / "0_10_r.mlir").write_text(after("r", f(2)))
    with pytest.raises(CannotRun, match="different runs"):
        run_verify([str(tmp_path)], {}, "text")


def test_unnamed_modules_may_have_overwritten_each_others_files(tmp_path):
    folder = tmp_path / "builtin_module_top" / "builtin_module_no-symbol-name"
    folder.mkdir(parents=True)
    (folder / "0_0_p.mlir").write_text(before("p", module(f(1), f(1, "g"))))
    (folder / "0_1_p.mlir").write_text(after("p", module(f(2))))
    assert run_verify([str(tmp_path)], {}, "text") == 3
