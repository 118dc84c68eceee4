from pathlib import Path

from affine_lsp import Settings
from affine_lsp.features.dependence_report import dependence_report
from affine_lsp.features.hints import hints_in
from affine_lsp.features.hovers.subject import hover_at
from affine_lsp.features.wording.prose import markdown, plain
from affine_lsp.ir.document import Document

EXAMPLES = Path(__file__).parents[2] / "examples"
PREFIX_SUMS = (EXAMPLES / "dependences.mlir").read_text()
DENSE = (EXAMPLES / "fusion.mlir").read_text()


def hover(text, words, settings=None):
    return plain(hover_at(Document(text, settings), text.index(words) + 1).text)


def test_the_manual_shows_a_real_hover():
    manual = (EXAMPLES.parent / "docs" / "dependences.md").read_text()
    for words in ("affine.load", "affine.store", "affine.for %j"):
        assert hover(PREFIX_SUMS, words) in manual


def test_a_load_names_its_last_writer_piece_by_piece():
    text = hover(PREFIX_SUMS, "affine.load")
    assert "- when %j >= 2: the store at line 8, in iteration (%i, %j - 1)" in text
    assert "- when %j = 1: the caller's data" in text
    assert "carried by %j, distance (0, 1), direction (=, <)" in text
    assert "iteration (%i = 0, %j = 2) reads %a[0, 1], written at (%i = 0, %j = 1)" in text


def test_a_store_names_its_readers_and_what_overwrites_it():
    text = hover(DENSE, "affine.store %zero")
    assert "Its value is read by\n- the load at line 18\n" in text
    assert "It is overwritten by\n- the store at line 21\n" in text


def test_a_loop_has_its_trips_nature_footprint_and_fusion():
    text = hover(DENSE, "affine.for %row")
    assert "Loop %row: 128 iterations\n\nParallel" in text
    assert "- writes %out: 256 KB (65,536 cells)" in text
    assert "- fuse at depth 2 with the loop at line 25: %biased shrinks from 256 KB to 4 B" in text
    assert "Reduction: the iterations only accumulate into %product[%i, %j]" in hover(
        DENSE, "affine.for %k"
    )


def test_a_load_that_only_looks_redundant_names_the_write_in_between():
    source = """func.func @f(%a: memref<8xi32>, %x: i32) {
      affine.for %i = 0 to 8 {
        %first = affine.load %a[%i] : memref<8xi32>
        affine.store %x, %a[3] : memref<8xi32>
        %second = affine.load %a[%i + 0] : memref<8xi32>
      }
      return
    }"""
    assert (
        "Not redundant: the load at line 3 has the same cell, but the store at line 4 comes in "
        "between: iteration %i = 3 reads %a[3], written at %i = 3."
    ) in hover(source, "affine.load %a[%i + 0]")


def test_an_uncertain_dependence_says_may_and_why():
    source = """func.func @f(%a: memref<8xi32>, %where: memref<8xindex>, %x: i32) {
      affine.for %i = 0 to 8 {
        %k = affine.load %where[%i] : memref<8xindex>
        memref.store %x, %a[%k] : memref<8xi32>
      }
      return
    }"""
    text = hover(source, "memref.store")
    assert "may write after write with itself, carried by %i" in text
    assert "the subscript of %a[%k] depends on data" in text
    assert "May be serial" in hover(source, "affine.for")
    squared = source.replace(
        "affine.load %where[%i] : memref<8xindex>", "arith.muli %i, %i : index"
    )
    assert "the subscript of %a[%k] is not affine" in hover(squared, "memref.store")


def test_the_assumption_is_named_only_where_it_is_made():
    unmarked = DENSE.replace(" {llvm.noalias}", "")
    assert "assume-distinct-arguments" in hover(unmarked, "affine.load %in")
    assert "assume-distinct-arguments" not in hover(DENSE, "affine.load %in")
    assert "assume-distinct-arguments" not in hover(unmarked, "affine.load %product")
    assert "assume-distinct-arguments" not in hover(PREFIX_SUMS, "affine.load")
    aliasing = Settings(assume_distinct_arguments=False)
    assert "assume-distinct-arguments" not in hover(unmarked, "affine.load %in", aliasing)


def test_a_memref_has_its_aliases_and_where_it_escapes():
    source = """func.func private @keep(memref<?xi32>)
    func.func @f() {
      %t = memref.alloc() : memref<8xi32>
      %u = memref.alloc() : memref<8xi32>
      %view = memref.cast %t : memref<8xi32> to memref<?xi32>
      call @keep(%view) : (memref<?xi32>) -> ()
      return
    }"""
    text = hover(source, "%t =")
    assert "32 B" in text
    assert "Aliases: %view (line 5)." in text
    assert "Escapes at line 6, where call @keep may keep %t." in text
    assert "%u never escapes" in hover(source, "%u =")


def test_a_dependence_across_blocks_is_shown_and_listed():
    source = """func.func @f(%a: memref<8xi32>, %x: i32) {
      affine.store %x, %a[0] : memref<8xi32>
      cf.br ^next
    ^next:
      %other = affine.load %a[1] : memref<8xi32>
      %same = affine.load %a[0] : memref<8xi32>
      return
    }"""
    assert "may read after write to the load at line 6, across a branch" in hover(
        source, "affine.st"
    )
    assert "No dependences" in hover(source, "affine.load")
    (entry,) = dependence_report(Document(source))["dependences"]
    assert (entry["kind"], entry["sink"]["line"], entry["exact"]) == ("flow", 6, False)


def test_a_long_list_is_cut_with_a_count():
    stores = "affine.store %x, %a[0] : memref<8xi32>\n" * 12
    load = "%v = affine.load %a[0] : memref<8xi32>\n"
    source = f"func.func @f(%a: memref<8xi32>, %x: i32) {{\n{stores}{load}return\n}}"
    assert "- and 6 more" in hover(source, "affine.load")


def test_names_from_the_file_stay_text_in_markdown():
    source = """func.func private @"[x](http://y) `z` <b>"()
    func.func @f(%a: memref<8xi32>) {
      call @"[x](http://y) `z` <b>"() : () -> ()
      %v = affine.load %a[0] : memref<8xi32>
      return
    }"""
    marked = hover_at(Document(source), source.index("affine.load")).text
    rendered = markdown(marked, lambda offset: f"file:///f#{offset}")
    assert "`` @[x](http://y) `z` <b> ``" in rendered
    assert f"[line 3](<file:///f#{source.index('call @')}>)" in rendered


def test_inlay_hints_can_be_turned_off():
    def labels(text, settings=None):
        return [hint.label for hint in hints_in(Document(text, settings), 0, len(text))]

    assert labels(PREFIX_SUMS) == ["parallel", "carries %a, distance 1"]
    assert labels(DENSE)[2:5] == ["parallel", "parallel", "reduction"]
    assert not labels(PREFIX_SUMS, Settings(inlay_hints=False))
