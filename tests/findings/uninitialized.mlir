func.func private @fill(memref<8xi32>)
func.func @f(%x: i32, %flag: i1) {
  %t = memref.alloca() : memref<8xi32>
  %lent = memref.alloca() : memref<8xi32>
  %maybe = memref.alloca() : memref<i32>
  call @fill(%lent) : (memref<8xi32>) -> ()
  scf.if %flag {
    affine.store %x, %maybe[] : memref<i32>
  }
  %m = affine.load %maybe[] : memref<i32>
  affine.for %i = 0 to 8 step 2 {
    affine.store %x, %t[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
  // ^ fusable-loops: fuse at depth 1 with the loop at line 11, under a guard: %t shrinks from 32 B to 4 B, no extra compute, making %i serial unless %t is privatized
    %fresh = memref.alloca() : memref<i32>
    %u = affine.load %t[%i] : memref<8xi32>
    // ^ uninitialized-read: iteration %i = 1 reads %t[1], which nothing has written
    %v = affine.load %lent[%i] : memref<8xi32>
    %w = affine.load %fresh[] : memref<i32>
    // ^ uninitialized-read: iteration %i = 0 reads %fresh[], which nothing has written
  }
  return
}
