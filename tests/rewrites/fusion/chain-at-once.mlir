// Four nests with the same outer loops merge in one step. The early dealloc moves below them.
func.func @kernel(%a: memref<4x8xi32>, %b: memref<4x8xi32>, %x: i32) {
  %own = memref.alloc() : memref<4x8xi32>
  memref.copy %a, %own : memref<4x8xi32> to memref<4x8xi32>
  affine.store %x, %own[0, 0] : memref<4x8xi32>
  %t = memref.alloc() : memref<4x8xi32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      // Square it.
      %v = affine.load %own[%i, %j] : memref<4x8xi32>
      %w = arith.muli %v, %v : i32
      affine.store %w, %t[%i, %j] : memref<4x8xi32>
    }
  }
  memref.dealloc %own : memref<4x8xi32>
  %u = memref.alloc() : memref<4x8xi32>
  affine.for %p = 0 to 4 {
    affine.for %q = 0 to 8 {
      affine.store %x, %u[%p, %q] : memref<4x8xi32>
    }
  }
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %v = affine.load %t[%i, %j] : memref<4x8xi32>
      %w = affine.load %u[%i, %j] : memref<4x8xi32>
      %s = arith.addi %v, %w : i32
      affine.store %s, %u[%i, %j] : memref<4x8xi32>
    }
  }
  memref.dealloc %t : memref<4x8xi32>
  affine.for %r = 0 to 4 {
    affine.for %c = 0 to 8 {
      %v = affine.load %u[%r, %c] : memref<4x8xi32>
      affine.store %v, %b[%r, %c] : memref<4x8xi32>
    }
  }
  memref.dealloc %u : memref<4x8xi32>
  return
}
// ===== steps: @kernel/%r fuse=%i,%p,%i:2
// Fuse the 4 loops from line 7 to line 31, at depth 2: %t shrinks from 128 B to 4 B and %u shrinks from 128 B to 4 B
// Four nests with the same outer loops merge in one step. The early dealloc moves below them.
func.func @kernel(%a: memref<4x8xi32>, %b: memref<4x8xi32>, %x: i32) {
  %own = memref.alloc() : memref<4x8xi32>
  memref.copy %a, %own : memref<4x8xi32> to memref<4x8xi32>
  affine.store %x, %own[0, 0] : memref<4x8xi32>
  %t = memref.alloc() : memref<1x1xi32>
  %u = memref.alloc() : memref<1x1xi32>
  affine.for %r = 0 to 4 {
    affine.for %c = 0 to 8 {
      // Square it.
      %v_1 = affine.load %own[%r, %c] : memref<4x8xi32>
      %w = arith.muli %v_1, %v_1 : i32
      affine.store %w, %t[0, 0] : memref<1x1xi32>
      affine.store %x, %u[0, 0] : memref<1x1xi32>
      %v_2 = affine.load %t[0, 0] : memref<1x1xi32>
      %w_1 = affine.load %u[0, 0] : memref<1x1xi32>
      %s = arith.addi %v_2, %w_1 : i32
      affine.store %s, %u[0, 0] : memref<1x1xi32>
      %v = affine.load %u[0, 0] : memref<1x1xi32>
      affine.store %v, %b[%r, %c] : memref<4x8xi32>
    }
  }
  memref.dealloc %own : memref<4x8xi32>
  memref.dealloc %t : memref<1x1xi32>
  memref.dealloc %u : memref<1x1xi32>
  return
}
// ===== optimize: all
// @kernel/%r fuse=%i,%p,%i:2: at depth 2: %t shrinks from 128 B to 4 B and %u shrinks from 128 B to 4 B
// @kernel forward: removes redundant loads, dead stores and unused buffers
// Four nests with the same outer loops merge in one step. The early dealloc moves below them.
func.func @kernel(%a: memref<4x8xi32>, %b: memref<4x8xi32>, %x: i32) {
  %own = memref.alloc() : memref<4x8xi32>
  memref.copy %a, %own : memref<4x8xi32> to memref<4x8xi32>
  affine.store %x, %own[0, 0] : memref<4x8xi32>
  affine.for %r = 0 to 4 {
    affine.for %c = 0 to 8 {
      // Square it.
      %v_1 = affine.load %own[%r, %c] : memref<4x8xi32>
      %w = arith.muli %v_1, %v_1 : i32
      %s = arith.addi %w, %x : i32
      affine.store %s, %b[%r, %c] : memref<4x8xi32>
    }
  }
  memref.dealloc %own : memref<4x8xi32>
  return
}
// ===== steps: @kernel/%r fuse=%i,%p
// refused: a chain is merged at once only if its nests follow each other, and start with the same affine.for loops; the op at line 22 does not fit, so fuse by pairs
