// With one iteration, the first is also the last, and must run only once.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to %n {
    %v = affine.load %a[7] : memref<8xi32>
    %s = arith.addi %v, %v : i32
    affine.store %s, %a[7] : memref<8xi32>
    affine.if affine_set<(d0) : (d0 == 0)>(%i) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
    affine.if affine_set<(d0)[s0] : (d0 - s0 + 1 == 0)>(%i)[%n] {
      affine.store %s, %a[%i + 1] : memref<8xi32>
    }
  }
  return
}
// ===== steps: 3 peel
// Peel %i
// With one iteration, the first is also the last, and must run only once.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%n] {
    %v_1 = affine.load %a[7] : memref<8xi32>
    %s_1 = arith.addi %v_1, %v_1 : i32
    affine.store %s_1, %a[7] : memref<8xi32>
    affine.store %x, %a[0] : memref<8xi32>
  }
  affine.if affine_set<()[s0] : (s0 - 1 == 0)>()[%n] {
    %v_1 = affine.load %a[7] : memref<8xi32>
    %s_1 = arith.addi %v_1, %v_1 : i32
    affine.store %s_1, %a[7] : memref<8xi32>
    affine.store %x, %a[0] : memref<8xi32>
    affine.store %s_1, %a[1] : memref<8xi32>
  }
  affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%n] {
    %v = affine.load %a[7] : memref<8xi32>
    %s = arith.addi %v, %v : i32
    affine.store %s, %a[7] : memref<8xi32>
  }
  affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%n] {
    %v = affine.load %a[7] : memref<8xi32>
    %s = arith.addi %v, %v : i32
    affine.store %s, %a[7] : memref<8xi32>
    affine.store %s, %a[symbol(%n)] : memref<8xi32>
  }
  return
}
