import json

import pytest

from tests.server import kernels


def found_codes(result):
    return [entry["code"] for entry in json.loads(result.out)]


def test_text_shows_the_source_and_sums_up(folder, run):
    folder("k.mlir", kernels.FORWARDED.replace("%x, %x", "%x, %nope"))
    result = run("check", "k.mlir")
    heading, *rest = result.out.splitlines()
    assert heading.startswith("error[invalid-ir]: ")
    assert rest == [
        " --> k.mlir:4:25",
        "  |",
        "4 |     %z = arith.mulf %x, %nope : f32",
        "  |                         ^^^^^",
        "",
        "1 finding in 1 file: 1 error.",
    ]
    assert (result.status, result.err) == (1, "")


def test_json_counts_from_one_and_gives_a_bom_no_column(run):
    text = "\ufeff" + kernels.REDUNDANT.replace("\n", " ", 2).replace("\n", "\r\n")
    (entry,) = json.loads(run("check", "-", "--format", "json", stdin=text).out)
    (related,) = entry.pop("related")
    assert related["start"] == {"line": 1, "column": text.index("affine.load")}
    assert entry.pop("message")
    assert entry == {
        "path": "<stdin>",
        "code": "redundant-load",
        "severity": "information",
        "fixable": True,
        "start": {"line": 2, "column": 10},
        "end": {"line": 2, "column": 21},
    }


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (kernels.REDUNDANT, [], 0),
        (kernels.REDUNDANT, ["--fail-on", "information"], 1),
        (kernels.OUT_OF_BOUNDS, [], 1),
        (kernels.OUT_OF_BOUNDS, ["--fail-on", "error"], 0),
        (kernels.BROKEN, ["--fail-on", "never"], 0),
    ],
)
def test_the_status_follows_fail_on(run, text, flags, status):
    assert run("check", "-", *flags, stdin=text).status == status


def test_flags_override_the_nearest_settings_file(folder, run):
    folder("affine-lsp.toml", 'select = ["invalid-ir"]\n')
    folder("near/affine-lsp.toml", 'ignore = ["dead-store"]\n')
    folder("near/deep/k.mlir", kernels.DEAD_STORE + kernels.NEEDS_DISTINCT)
    check = ["check", "near", "--format", "json"]
    assert found_codes(run(*check)) == ["forwardable-load"]
    assert found_codes(run(*check, "--no-assume-distinct-arguments")) == []
    assert found_codes(run(*check, "--select", "dead-store, invalid-ir")) == ["dead-store"]


def test_files_come_in_order_once_each_whatever_the_jobs(folder, run):
    names = ["a/1.mlir", "a/b/2.mlir", "a/c.mlir"]
    for name in [*names, "a/notes.txt"]:
        folder(name, kernels.REDUNDANT)
    check = ["check", "a", "./a/c.mlir", "-", "--format", "json", "--jobs"]
    one, many = (run(*check, jobs, stdin=kernels.DEAD_STORE) for jobs in ("1", "3"))
    assert [entry["path"] for entry in json.loads(one.out)] == [*names, "<stdin>"]
    assert many == one


def test_a_file_that_cannot_be_read_costs_one_line_and_no_other_file(folder, run):
    folder("good.mlir", kernels.REDUNDANT)
    folder("latin.mlir", b"// ok\n// caf\xe9\n")
    folder("code.mlir", b"ML\xefR\x0d\x01")
    folder("odd/affine-lsp.toml", "selct = []\n")
    for name in ("odd/1.mlir", "odd/2.mlir"):
        folder(name, "")
    result = run(
        "check", "gone.mlir", "latin.mlir", "code.mlir", "odd", "good.mlir", "--format=json"
    )
    gone, latin, code, odd = result.err.splitlines()
    assert gone == "error: gone.mlir: No such file or directory"
    assert latin == "error: latin.mlir: byte 0xe9 on line 2 is not UTF-8; save the file as UTF-8"
    assert "bytecode; convert it to text with `mlir-opt" in code
    assert odd.endswith("affine-lsp.toml: unknown setting `selct`; did you mean `select`?")
    assert (result.status, found_codes(result)) == (2, ["redundant-load"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check"], "Missing argument"),
        (["check", "-", "--format", "xml"], "'xml' is not one of"),
        (["check", "-", "--select", "dead-stor"], "did you mean `dead-store`?"),
        (["check", "-", "--fusion-compute-tolerance", "-1"], "expected a number, 0 or more"),
        (["check", "-", "--select", ""], "--select needs at least one code"),
        (["bench", "-", "--time-limit", "nan"], "nan is not a number"),
        (["fix", "-", "--only", "unroll"], "--only takes forward, fuse, normalize"),
    ],
)
def test_bad_usage_is_one_line(run, arguments, words):
    result = run(*arguments)
    (line,) = result.err.splitlines()
    assert words in line
    assert (result.status, result.out) == (2, "")


def test_sarif_names_its_rules_and_places(folder, run):
    folder("my kernels/k#1.mlir", kernels.OUT_OF_BOUNDS + kernels.DEAD_STORE)
    log = json.loads(run("check", ".", "--format", "sarif").out)
    (one_run,) = log["runs"]
    rules = one_run["tool"]["driver"]["rules"]
    assert log["version"] == "2.1.0"
    assert all(rule["shortDescription"]["text"] for rule in rules)
    results = one_run["results"]
    assert [(r["ruleId"], rules[r["ruleIndex"]]["id"], r["level"]) for r in results] == [
        ("out-of-bounds", "out-of-bounds", "warning"),
        ("dead-store", "dead-store", "note"),
    ]
    assert results[1]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20kernels/k%231.mlir"},
        "region": {"startLine": 10, "startColumn": 3, "endLine": 10, "endColumn": 15},
    }


def test_github_commands_are_escaped(folder, run):
    folder("a,b:%\n::error::.mlir", kernels.BROKEN)
    (line,) = run("check", ".", "--format", "github").out.splitlines()
    place = "line=5,endLine=5,col=25,endColumn=30"
    name = "a%2Cb%3A%25%0A%3A%3Aerror%3A%3A.mlir"
    assert line.startswith(f"::error file={name},{place},title=invalid-ir::")
    assert "%25nope" in line


def test_a_folder_without_files_is_said_to_be_so(run):
    result = run("check", ".", "--format", "json")
    assert (result.status, result.out) == (0, "[]\n")
    assert result.err == "warning: .: no .mlir files in this folder\n"
