#tiles = affine_map<(i) -> (i floordiv 5, i mod 5)>
!tiled = memref<12xi32, #tiles>

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %even = memref.alloc() {alignment = 64 : i64} : !tiled loc("even")
  %odd = memref.alloca() : !tiled
  affine.for %i = 0 to 12 {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %even[%i] : !tiled
    affine.store %v, %odd[11 - %i] : !tiled // backwards
  }
  %last:2 = affine.for %t = 0 to %n iter_args(%a = %even, %b = %odd) -> (!tiled, !tiled) {
    affine.yield %b, %a : !tiled, !tiled
  }
  %chosen = scf.if %flag -> !tiled {
    scf.yield %last#0 : !tiled
  } else {
    %either = arith.select %flag, %even, %last#1 : !tiled
    scf.yield %either : !tiled
  }
  %waited:2 = scf.while (%k = %c0, %m = %chosen) : (index, !tiled) -> (index, !tiled) {
    %more = arith.cmpi slt, %k, %n : index
    scf.condition(%more) %k, %m : index, !tiled
  } do {
  ^bb0(%k: index, %m: !tiled):
    %next = arith.addi %k, %c1 : index
    scf.yield %next, %m : index, !tiled
  }
  scf.for %k = %c0 to %n step %c1 iter_args(%m = %odd) -> (!tiled) {
    scf.yield %m : !tiled
  }
  %once = scf.execute_region -> !tiled {
    scf.yield %waited#1 : !tiled
  }
  cf.cond_br %flag, ^copy(%once : !tiled), ^copy(%odd : !tiled)
^copy(%source: !tiled):
  affine.for %i = 0 to 12 {
    %v = affine.load %source[%i] : !tiled
    affine.store %v, %x[%i] : memref<12xi32>
  }
  return
}
