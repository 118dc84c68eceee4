// A slice of %q in terms of %p needs a loop of its own: one affine.parallel cannot have both.
func.func @kernel(%a: memref<4xi32>, %b: memref<4xi32>) {
  %t = memref.alloca() : memref<8x8xi32>
  affine.parallel (%p, %q) = (0, 0) to (8, 8) {
    %x = affine.load %a[%p mod 4] : memref<4xi32>
    affine.store %x, %t[%p, %q] : memref<8x8xi32>
  }
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 2 {
      affine.for %l = 0 to 2 {
        %y = affine.load %t[%i + %k, %i + %k + %l] : memref<8x8xi32>
        affine.store %y, %b[%i] : memref<4xi32>
      }
    }
  }
  return
}
// ===== line 8: depth 1
// refactor.rewrite: Fuse with the loop at line 4 (no longer parallel), at depth 1, recomputing, making %i serial: %t shrinks from 256 B to 24 B (assumes %a and %b do not alias)
// A slice of %q in terms of %p needs a loop of its own: one affine.parallel cannot have both.
func.func @kernel(%a: memref<4xi32>, %b: memref<4xi32>) {
  %t = memref.alloca() : memref<2x3xi32>
  affine.for %i = 0 to 4 {
    affine.parallel (%p) = (%i) to (%i + 2) {
      affine.parallel (%q) = (%p) to (%p + 2) {
        %x = affine.load %a[%p mod 4] : memref<4xi32>
        affine.store %x, %t[%p - %i, %q - %i] : memref<2x3xi32>
      }
    }
    affine.for %k = 0 to 2 {
      affine.for %l = 0 to 2 {
        %y = affine.load %t[%k, %k + %l] : memref<2x3xi32>
        affine.store %y, %b[%i] : memref<4xi32>
      }
    }
  }
  return
}
// ===== line 8: depth 2
// refactor.rewrite: Fuse with the loop at line 4 (no longer parallel), at depth 2, recomputing, making %i serial: %t shrinks from 256 B to 8 B (assumes %a and %b do not alias)
// A slice of %q in terms of %p needs a loop of its own: one affine.parallel cannot have both.
func.func @kernel(%a: memref<4xi32>, %b: memref<4xi32>) {
  %t = memref.alloca() : memref<1x2xi32>
  affine.for %i = 0 to 4 {
    affine.for %k = 0 to 2 {
      affine.parallel (%q) = (%i + %k) to (%i + %k + 2) {
        %x = affine.load %a[(%i + %k) mod 4] : memref<4xi32>
        affine.store %x, %t[0, %q - %i - %k] : memref<1x2xi32>
      }
      affine.for %l = 0 to 2 {
        %y = affine.load %t[0, %l] : memref<1x2xi32>
        affine.store %y, %b[%i] : memref<4xi32>
      }
    }
  }
  return
}
