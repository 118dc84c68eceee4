import pytest

from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.settings import Settings
from tests.syntax.reading import findings_of

BAD = "%y = arith.negf %undefined : f32"
IGNORE = "// affine-lsp: ignore[dead-store, invalid-ir]"


def reported(body, settings=None):
    document = Document(f"func.func @f(%x: f32) {{\n{body}\nreturn\n}}", settings)
    findings = findings_of(document)
    assert findings
    return [finding for finding in findings if is_reported(document, finding.code, finding.span)]


@pytest.mark.parametrize(
    "body",
    [
        f"{BAD} {IGNORE}",
        f"  {IGNORE} because\r\n{BAD}",
        f"{IGNORE}\n%y = arith.addf %x,\n  %undefined : f32",
        BAD + " // expected-error {{undeclared}}",
        BAD + " // expected-error-re {{und{{.*}}}}",
        "// expected-error @+2 {{undeclared}}\n\n" + BAD,
        BAD + "\n// expected-error@-1 {{undeclared}}",
        "// expected-error@below {{undeclared}}\n// expected-note@below {{here}}\n" + BAD,
        BAD + "\n// expected-note@above {{here}}\n// expected-error@above {{undeclared}}",
        "// expected-error@+1 {{undeclared}}\n%y = arith.addf %x,\n  %undefined : f32",
        "%y = arith.negf %x :\n%z = arith.negf %x : f32 // expected-error {{expected a type}}",
        "// expected-error@+1 {{yield}}\naffine.for %i = 0 to 2 {\naffine.yield %x : f32\n}",
    ],
)
def test_silenced(body):
    assert reported(body) == []


@pytest.mark.parametrize(
    "body",
    [
        f"{BAD} // affine-lsp: ignore[dead-store]",
        f"{IGNORE}\n\n{BAD}",
        f"%z = arith.negf %x : f32 {IGNORE}\n{BAD}",
        f'some.op %undefined "{IGNORE}"',
        BAD + " // expected-remark {{fine}}",
        "// expected-error@+2 {{undeclared}}\n" + BAD,
        "// expected-error@+1 {{step}}\naffine.for %i = 0 to 2 {\n" + BAD + "\n}",
    ],
)
def test_not_silenced(body):
    assert len(reported(body)) == 1


def test_the_settings_choose_the_codes():
    assert reported(BAD, Settings(ignore=("invalid-ir",))) == []
    assert reported(BAD, Settings(select=("syntax-error",))) == []


def test_an_expected_error_hides_no_other_kind_of_finding():
    document = Document(BAD + " // expected-error {{undeclared}}")
    assert is_reported(document, "dead-store", findings_of(document)[0].span)
