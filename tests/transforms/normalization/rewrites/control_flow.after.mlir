func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %even = memref.alloc() {alignment = 64 : i64} : memref<3x5xi32> loc("even")
  %odd = memref.alloca() : memref<3x5xi32>
  affine.for %i = 0 to 12 {
    %v = affine.load %x[%i] : memref<12xi32>
    affine.store %v, %even[%i floordiv 5, %i mod 5] : memref<3x5xi32>
    affine.store %v, %odd[(11 - %i) floordiv 5, (11 - %i) mod 5] : memref<3x5xi32> // backwards
  }
  %last:2 = affine.for %t = 0 to %n iter_args(%a = %even, %b = %odd) -> (memref<3x5xi32>, memref<3x5xi32>) {
    affine.yield %b, %a : memref<3x5xi32>, memref<3x5xi32>
  }
  %chosen = scf.if %flag -> memref<3x5xi32> {
    scf.yield %last#0 : memref<3x5xi32>
  } else {
    %either = arith.select %flag, %even, %last#1 : memref<3x5xi32>
    scf.yield %either : memref<3x5xi32>
  }
  %waited:2 = scf.while (%k = %c0, %m = %chosen) : (index, memref<3x5xi32>) -> (index, memref<3x5xi32>) {
    %more = arith.cmpi slt, %k, %n : index
    scf.condition(%more) %k, %m : index, memref<3x5xi32>
  } do {
  ^bb0(%k: index, %m: memref<3x5xi32>):
    %next = arith.addi %k, %c1 : index
    scf.yield %next, %m : index, memref<3x5xi32>
  }
  scf.for %k = %c0 to %n step %c1 iter_args(%m = %odd) -> (memref<3x5xi32>) {
    scf.yield %m : memref<3x5xi32>
  }
  %once = scf.execute_region -> memref<3x5xi32> {
    scf.yield %waited#1 : memref<3x5xi32>
  }
  cf.cond_br %flag, ^copy(%once : memref<3x5xi32>), ^copy(%odd : memref<3x5xi32>)
^copy(%source: memref<3x5xi32>):
  affine.for %i = 0 to 12 {
    %v = affine.load %source[%i floordiv 5, %i mod 5] : memref<3x5xi32>
    affine.store %v, %x[%i] : memref<12xi32>
  }
  return
}
