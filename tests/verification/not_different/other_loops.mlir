// A loop that counts in `i32` is raised.
func.func @scale(%a: memref<?xf32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  scf.for %i = %c0 to %n step %c2 : i32 {
    %at = arith.index_cast %i : i32 to index
    %x = memref.load %a[%at] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %a[%at] : memref<?xf32>
  }
  return
}
// -----
func.func @scale(%a: memref<?xf32>, %n: i32) {
  %end = arith.index_cast %n : i32 to index
  affine.for %i = 0 to %end step 2 {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = arith.addf %x, %x : f32
    affine.store %y, %a[%i] : memref<?xf32>
  }
  return
}
// =====
// A counted `scf.while` becomes an `scf.for`.
func.func @clear(%a: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0.0 : f32
  %end = scf.while (%i = %c0) : (index) -> index {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i : index
  } do {
  ^bb0(%i: index):
    memref.store %zero, %a[%i] : memref<?xf32>
    %next = arith.addi %i, %c3 : index
    scf.yield %next : index
  }
  return
}
// -----
module {
  func.func @clear(%arg0: memref<?xf32>, %arg1: index) {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %cst = arith.constant 0.000000e+00 : f32
    scf.for %arg2 = %c0 to %arg1 step %c3 {
      memref.store %cst, %arg0[%arg2] : memref<?xf32>
    }
    return
  }
}
// =====
// A DMA loop is double-buffered.
func.func @staged(%in: memref<24xf32>, %out: memref<24xf32>) {
  %buf = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  %c4 = arith.constant 4 : index
  affine.for %t = 0 to 6 {
    affine.dma_start %in[%t * 4], %buf[0], %tag[0], %c4 : memref<24xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c4 : memref<1xi32>
    affine.for %k = 0 to 4 {
      %x = affine.load %buf[%k] : memref<4xf32, 1>
      %y = arith.mulf %x, %x : f32
      affine.store %y, %out[%t * 4 + %k] : memref<24xf32>
    }
  }
  memref.dealloc %tag : memref<1xi32>
  memref.dealloc %buf : memref<4xf32, 1>
  return
}
// -----
#map = affine_map<(d0) -> (d0 - 1)>
#map1 = affine_map<(d0) -> (d0 mod 2)>
module {
  func.func @staged(%arg0: memref<24xf32>, %arg1: memref<24xf32>) {
    %c6 = arith.constant 6 : index
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %alloc = memref.alloc() : memref<2x4xf32, 1>
    %alloc_0 = memref.alloc() : memref<2x1xi32>
    affine.dma_start %arg0[%c0 * 4], %alloc[%c0 mod 2, 0], %alloc_0[%c0 mod 2, 0], %c4 : memref<24xf32>, memref<2x4xf32, 1>, memref<2x1xi32>
    affine.for %arg2 = 1 to 6 {
      affine.dma_start %arg0[%arg2 * 4], %alloc[%arg2 mod 2, 0], %alloc_0[%arg2 mod 2, 0], %c4 : memref<24xf32>, memref<2x4xf32, 1>, memref<2x1xi32>
      %3 = affine.apply #map(%arg2)
      %4 = affine.apply #map1(%3)
      %5 = affine.apply #map1(%3)
      affine.dma_wait %alloc_0[%3 mod 2, 0], %c4 : memref<2x1xi32>
      affine.for %arg3 = 0 to 4 {
        %6 = affine.load %alloc[%3 mod 2, %arg3] : memref<2x4xf32, 1>
        %7 = arith.mulf %6, %6 : f32
        affine.store %7, %arg1[%3 * 4 + %arg3] : memref<24xf32>
      }
    }
    %0 = affine.apply #map(%c6)
    %1 = affine.apply #map1(%0)
    %2 = affine.apply #map1(%0)
    affine.dma_wait %alloc_0[%0 mod 2, 0], %c4 : memref<2x1xi32>
    affine.for %arg2 = 0 to 4 {
      %3 = affine.load %alloc[%0 mod 2, %arg2] : memref<2x4xf32, 1>
      %4 = arith.mulf %3, %3 : f32
      affine.store %4, %arg1[%0 * 4 + %arg2] : memref<24xf32>
    }
    memref.dealloc %alloc_0 : memref<2x1xi32>
    memref.dealloc %alloc : memref<2x4xf32, 1>
    return
  }
}
// =====
// An unsigned loop across 127 is widened.
func.func @f(%out: memref<256xi8>) {
  %from = arith.constant 120 : i8
  %to = arith.constant 131 : i8
  %one = arith.constant 1 : i8
  scf.for unsigned %i = %from to %to step %one : i8 {
    %at = arith.index_castui %i : i8 to index
    memref.store %i, %out[%at] : memref<256xi8>
  }
  return
}
// -----
func.func @f(%out: memref<256xi8>) {
  affine.for %at = 120 to 131 {
    %i = arith.index_cast %at : index to i8
    affine.store %i, %out[%at] : memref<256xi8>
  }
  return
}
// =====
// The calls of a parallel loop have no order.
func.func private @log(index)
func.func @f() {
  affine.parallel (%i) = (0) to (4) {
    %k = affine.apply affine_map<(i) -> (i)>(%i)
    func.call @log(%k) : (index) -> ()
  }
  return
}
// -----
// replace: -> (i)> => -> (3 - i)>
// =====
// A strided DMA copies a tile.
func.func @f(%A: memref<4x8xf32>, %tile: memref<2x3xf32, 1>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %x = affine.load %A[%i + 1, %j + 2] : memref<4x8xf32>
      affine.store %x, %tile[%i, %j] : memref<2x3xf32, 1>
    }
  }
  return
}
// -----
func.func @f(%A: memref<4x8xf32>, %tile: memref<2x3xf32, 1>) {
  %count = arith.constant 6 : index
  %stride = arith.constant 8 : index
  %chunk = arith.constant 3 : index
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_start %A[1, 2], %tile[0, 0], %tag[0], %count, %stride, %chunk : memref<4x8xf32>, memref<2x3xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %count : memref<1xi32>
  return
}
