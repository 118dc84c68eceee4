func.func @kernel(%B: memref<?x?xf32>, %C: memref<8x8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %B, %c0 : memref<?x?xf32>
  // If %n is 0, the columns need not exist.
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %rows {
      affine.for %k = 0 to %m {
        %shifted = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
        %b = memref.load %B[%j, %shifted] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<8x8xf32>
        %s = arith.addf %c, %b : f32
        affine.store %s, %C[%i, %j] : memref<8x8xf32>
      }
    }
  }
  affine.parallel (%p) = (0) to (4) {
    affine.for %q = 0 to 7 {
      affine.if affine_set<(d0, d1) : (d0 + d1 - 2 >= 0)>(%p, %q) {
        %b = affine.load %B[%p + %q - 2, 0] : memref<?x?xf32>
        affine.store %b, %C[%p, %q] : memref<8x8xf32>
      }
    }
  }
  return
}
// ===== steps: %i pack=%B,%j, %p/%q pack=%B
// Pack %B into memref<?x?xf32> for the %i loop (assumes %B and %C do not alias)
// Pack %B into memref<7xf32> for the %q loop (assumes %B and %C do not alias)
func.func @kernel(%B: memref<?x?xf32>, %C: memref<8x8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %B, %c0 : memref<?x?xf32>
  %B_packed_size = affine.max affine_map<(d0) -> (d0, 0)>(%m)
  %B_packed = memref.alloc(%B_packed_size, %rows) {alignment = 64 : i64} : memref<?x?xf32>
  affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] {
    affine.for %j_pack = 0 to %rows {
      affine.for %k_pack = 0 to %m {
        %B_element = affine.load %B[%j_pack, %k_pack + 1] : memref<?x?xf32>
        affine.store %B_element, %B_packed[%k_pack, %j_pack] : memref<?x?xf32>
      }
    }
  }
  // If %n is 0, the columns need not exist.
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %rows {
      affine.for %k = 0 to %m {
        %b = affine.load %B_packed[%k, %j] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<8x8xf32>
        %s = arith.addf %c, %b : f32
        affine.store %s, %C[%i, %j] : memref<8x8xf32>
      }
    }
  }
  memref.dealloc %B_packed : memref<?x?xf32>
  affine.parallel (%p) = (0) to (4) {
    %B_packed_1 = memref.alloc() {alignment = 64 : i64} : memref<7xf32>
    affine.for %q_pack = 0 to 7 {
      affine.if affine_set<(d0, d1) : (d0 + d1 - 2 >= 0)>(%q_pack, %p) {
        %B_element_1 = affine.load %B[%p + %q_pack - 2, 0] : memref<?x?xf32>
        affine.store %B_element_1, %B_packed_1[%q_pack] : memref<7xf32>
      }
    }
    affine.for %q = 0 to 7 {
      affine.if affine_set<(d0, d1) : (d0 + d1 - 2 >= 0)>(%p, %q) {
        %b = affine.load %B_packed_1[%q] : memref<7xf32>
        affine.store %b, %C[%p, %q] : memref<8x8xf32>
      }
    }
    memref.dealloc %B_packed_1 : memref<7xf32>
  }
  return
}
