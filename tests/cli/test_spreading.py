"""One large file, checked over the cores."""

import logging
import os
import signal
import sys
from functools import partial

import pytest

from affine_lsp.cli.batch import FileBatch
from affine_lsp.cli.processes import forked_map
from benchmarks.model import model_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.mark.parametrize("many_functions", [False, True])
def test_the_findings_do_not_depend_on_the_jobs(run, many_functions):
    text = model_text(1000, many_functions).replace("%bias9[%j]", "%bias9[%nope]")
    one, two = (run("check", "-", "--jobs", jobs, stdin=text) for jobs in ("1", "2"))
    assert "error[invalid-ir]" in one.out
    assert "fusable-loops" in one.out
    assert one == two


@pytest.mark.parametrize(
    ("command", "many_functions"), [("fix", False), ("fix", True), ("optimize", False)]
)
def test_the_edits_do_not_depend_on_the_jobs(run, command, many_functions):
    text = model_text(700, many_functions)
    one, two = (run(command, "-", "--jobs", jobs, stdin=text) for jobs in ("1", "2"))
    assert "%product9 = memref.alloc() : memref<8x26xf32>" in text
    assert "%product9 = memref.alloc() : memref<8x26xf32>" not in one.out
    assert one == two


@pytest.mark.parametrize(("count", "is_forked"), [(199, False), (200, True), (1234, True)])
def test_only_enough_items_are_worth_a_fork(count, is_forked):
    results = list(forked_map(2, lambda item: (item, os.getpid()), range(count)))
    assert [item for item, _ in results] == list(range(count))
    assert {process != os.getpid() for _, process in results} == {is_forked}


def run_in_forks(trouble, folder):
    folder("k.mlir", "")
    batch = FileBatch(["k.mlir"], {}, jobs=2)
    spread = partial(forked_map, batch.processes_per_file, trouble, range(400))
    return list(batch.run(lambda *_: len(list(spread())), "Testing"))


def test_a_failure_in_a_fork_is_one_warning(folder, capfd):
    def fail(_):
        logging.getLogger("affine_lsp").error("fusion failed", exc_info=KeyError("k"))

    assert run_in_forks(fail, folder) == [("k.mlir", 400)]
    [line] = capfd.readouterr().err.splitlines()
    assert line.startswith("warning: k.mlir: fusion failed (KeyError: 'k')")


def test_the_death_of_a_fork_is_an_error_and_not_a_partial_report(folder, capfd):
    tester = os.getpid()

    def die(item):
        assert os.getpid() != tester
        if item == 250:
            os.kill(os.getpid(), signal.SIGKILL)

    assert run_in_forks(die, folder) == []
    assert capfd.readouterr().err.startswith("error: k.mlir: the process that analysed it died")
