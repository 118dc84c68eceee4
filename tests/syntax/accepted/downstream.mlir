// Ops of dialects that we do not know, in the shapes that downstream projects give them.

func.func @iterate(%m: memref<8xf32>) {
  %loop:2 = tile.define_loops 2
  tile.iterate(%loop#0, %loop#1) with (%loop#0 -> %i = 0 to 8, %loop#1 -> %j = 0 to 4) {
    affine.for %k = 0 to 8 {
      %v = affine.load %m[%k] : memref<8xf32>
      tile.store %v, %m[%i] : memref<8xf32>
    }
  }
  return
}

// -----

func.func @launch(%n: index, %m: memref<?xf32>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n)
             module(@kernels) function(@first) {
    %v = affine.load %m[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}

// -----

func.func @herd(%m: memref<4xi32>) {
  %c2 = arith.constant 2 : index
  %token = grid.herd @cores async tile (%x, %y) in (%w=%c2, %h=%c2) args(%local=%m) : memref<4xi32> attributes {id = 1 : i32} {
    %c2 = arith.constant 2 : index
    %wait, %buffer = grid.execute -> (memref<4xi32, 2>) {
      %fresh = memref.alloc() : memref<4xi32, 2>
      grid.execute_terminator %fresh : memref<4xi32, 2>
    } {id = 2 : i32}
    grid.dma (%buffer[] [] [], %local[%x] [%c2] [%c2]) {id = 3 : i32} : (memref<4xi32, 2>, memref<4xi32>)
  }
  return
}

// -----

// The op around them lends its dialect to bare names.
source.func @lends(%p: !source.lvalue<i32>) -> i32 {
  %v = load %p : <i32>
  %c = constant "1" : !source.opaque<"int">
  %s = add %v, %v : (i32, i32) -> i32
  call_opaque "print"(%s) : (i32) -> ()
  return %s : i32
}

// -----

// A graph region: names are used above their definitions.
chip.module @counter(in %clock : i1, out total : i8) {
  %next = logic.add %total, %one : i8
  %total = chip.register %next clock %clock : i8
  %one = chip.constant 1 : i8
  %unit.out = chip.instance "unit" @other(a: %one: i8) -> (out: i8)
  chip.output %total : i8
}

// -----

#blocked = #layout.blocked<{sizePerThread = [1, 4], order = [1, 0]}>
module attributes {"layout.num-warps" = 4 : i32, target = #layout.target<"a>b", flags = {fast}>} {
  kernel.func public @sum(%p: !kernel.ptr<f32> {kernel.divisibility = 16 : i32} loc("a.py":1:0)) attributes {noinline = false} {
    %range = kernel.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32, #blocked>
    %twice = arith.addi %range, %range : tensor<8xi32, #blocked>
    %wide = arith.index_cast %twice : tensor<8xi32, #blocked> to tensor<8xindex, #blocked>
    %all = "kernel.reduce"(%twice) <{axis = 0 : i32}> ({
    ^bb0(%a: i32 loc(unknown), %b: i32 loc(callsite("f" at fused["a.py":2:1, #later]))):
      %c = arith.maxsi %a, %b : i32
      kernel.reduce.return %c : i32
    }) : (tensor<8xi32, #blocked>) -> i32
    kernel.return
  }
}
#later = loc("a.py":3:4 to :9)

// -----

func.func @structured(%a: tensor<4xf32>, %b: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
    ins(%a : tensor<4xf32>)
    outs(%b : tensor<4xf32>) {
  ^bb0(%in: f32,  // the element (of %a)
       %out: f32):
    linalg.yield %in : f32
  } -> tensor<4xf32>
  %d = flow.dispatch.workgroups[%n](%r) : (tensor<4xf32>{%n}) -> %r{%n} =
      (%inside: !flow.dispatch.tensor<readwrite:tensor<4xf32>>) {
    flow.return
  } count(%x: index) -> (index) {
    flow.return %x : index
  }
  return %d : tensor<4xf32>
}

// -----

func.func @scopes(%m: memref<8xf32>, %n: index) {
  // Forks add ops to MLIR's own dialects.
  affine.execute_region {
    %row = "fork.subindex"(%m, %n) : (memref<8xf32>, index) -> memref<f32>
  }
  %x = math.exp10 %n : index
  return
}
