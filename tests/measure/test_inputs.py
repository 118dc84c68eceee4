"""What `bench` decides before it runs anything."""

import struct

import pytest

from affine_lsp.ir.types import scalar
from affine_lsp.measure.buffers import buffers_of
from affine_lsp.measure.elements import Role, format_of, palette
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import read_kernel
from affine_lsp.measure.toolchain import VARIABLE, find_toolchain
from affine_lsp.measure.workloads import in_comment, workload_for
from affine_lsp.measure.wrapping import with_distinct_pointers

TOOLS = ("mlir-opt", "mlir-translate", "clang")


def install(folder, *names):
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).touch(0o755)
    return str(folder)


def names(toolchain):
    return [each.name for each in (toolchain.mlir_opt, toolchain.mlir_translate, toolchain.clang)]


def test_tools_of_one_version_are_preferred_and_the_newest_of_those(tmp_path, monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    versions = [f"{tool}-{version}" for tool in TOOLS for version in (9, 21)]
    monkeypatch.setenv("PATH", install(tmp_path / "bin", "clang", "mlir-opt-23", *versions))
    assert names(find_toolchain()) == [f"{tool}-21" for tool in TOOLS]
    monkeypatch.setenv(VARIABLE, install(tmp_path / "own", *TOOLS[:2], "clang-20"))
    assert names(find_toolchain()) == [*TOOLS[:2], "clang-20"]
    with pytest.raises(BenchError, match=r"cannot find mlir-translate, clang in .*apt install"):
        find_toolchain(install(tmp_path / "flag", "mlir-opt"))


def function(name, arguments="", body="", visibility=""):
    return f"func.func {visibility} @{name}({arguments}) {{\n{body}\n  return\n}}\n"


def test_the_kernel_is_the_last_public_function_unless_one_is_named():
    text = (
        function("a") + f"module @m {{ {function('b')} }}\n" + function("c", visibility="private")
    )
    assert [read_kernel(text, name).name for name in (None, "@a", "c")] == ["b", "a", "c"]
    with pytest.raises(BenchError, match="no function @d"):
        read_kernel(text, "d")


def test_sizes_go_to_each_question_mark_in_turn():
    text = "\ufeff//sizes: 2,3 \r\n" + function("f", "%a: memref<?x7xf32>, %b: memref<?x?xf32>")
    kernel = read_kernel(text)
    assert workload_for(kernel, in_comment(kernel, "sizes")).shapes == {0: (2, 7), 1: (3, 3)}
    with pytest.raises(BenchError, match=r"`// sizes:` expected whole numbers"):
        in_comment(read_kernel(text.replace("2,3", "2x3")), "sizes")


def test_a_loops_bound_is_as_large_as_its_buffers_allow():
    body = """%n = arith.index_cast %count : i32 to index
    affine.for %i = 0 to %n {
      %0 = affine.load %a[0, 2 * %i + 1] : memref<3x101xf32>
    }"""
    kernel = read_kernel(function("f", "%a: memref<3x101xf32>, %count: i32, %at: index", body))
    assert workload_for(kernel).integers == {1: 50, 2: 1}
    assert workload_for(kernel, scalars=[7]).integers == {1: 7, 2: 7}


def test_open_strides_never_make_cells_overlap():
    kernel = read_kernel(function("f", "%a: memref<2x3x4xf32, strided<[?, 10, ?], offset: ?>>"))
    (buffer,) = buffers_of(kernel, workload_for(kernel))
    first, second, third = buffer.passed.strides
    cells = {
        i * first + j * second + k * third for i in range(2) for j in range(3) for k in range(4)
    }
    assert (second, len(cells)) == (10, 24)


@pytest.mark.parametrize(("name", "code"), [("f16", "e"), ("f32", "f"), ("f64", "d")])
def test_made_up_floats_have_the_documented_range(name, code):
    form = format_of(scalar(name))
    bits = palette(form, Role.DATA, "seed", has_signs=False)
    values = [struct.unpack(code, form.encoded(each))[0] for each in bits]
    assert 0.5 <= min(values) < 0.6 < 1.8 < max(values) < 2


def test_noalias_marks_the_kernel_and_none_of_its_callees():
    helper = "define void @helper(ptr %0) {\n  ret void\n}\n"
    entry = 'define void @affine_lsp_entry(ptr %0) {\n  call void @"k ptr"(ptr %0)\n}\n'
    kernel = 'define void @"k ptr"(ptr{0} %0, i64 %1, ptr noalias %2) {{\n  ret void\n}}\n'
    marked = with_distinct_pointers(helper + kernel.format("") + entry, {0})
    assert marked == helper + kernel.format(" noalias") + entry


@pytest.mark.parametrize(
    ("first", "other", "message"),
    [
        ("64xf32", "128xf32", "`memref<128xf32>`, but was `memref<64xf32>`$"),
        ("4x6xf32", "6x4xf32", "but was `memref<4x6xf32>`$"),
        ("4xf32, strided<[2]>", "8xf32, strided<[2]>", "but was `memref<4xf32, strided"),
        ("?xf32", "128xf32", "with the sizes 256$"),
    ],
)
def test_a_version_for_another_shape_is_refused(first, other, message):
    first, other = (
        read_kernel(f"func.func @f(%a: memref<{kind}>) {{ return }}") for kind in (first, other)
    )
    with pytest.raises(BenchError, match=message):
        buffers_of(other, workload_for(first))
