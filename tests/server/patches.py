"""Workers that misbehave on purpose."""

import os
import sys
import textwrap

REPLACED = "is being replaced"


def with_patched_worker(tmp_path, code):
    """An environment in which each worker first runs `code`."""
    guarded = textwrap.indent(textwrap.dedent(code), "    ")
    script = f'import os, sys, time\nif "affine_lsp.server.worker" in sys.orig_argv:\n{guarded}'
    (tmp_path / "sitecustomize.py").write_text(script)
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}


def with_trap(tmp_path, trap):
    """The analysis of a nest that holds `// trap` runs `trap`."""
    code = f"""
        from affine_lsp.features import diagnostics
        real = diagnostics.advice_in
        def advice_in(document, unit):
            if not unit.inner and "// trap" in document.text[unit.start : unit.end]:
                {trap}
            return real(document, unit)
        diagnostics.advice_in = advice_in
    """
    return with_patched_worker(tmp_path, code)
