// A front end for C keeps each pointer in a scalar on the stack.
func.func @fill(%A: memref<8xf32>, %B: memref<8xf32>, %x: f32, %flag: i1) {
  affine.for %i = 0 to 8 {
    affine.store %x, %B[%i] : memref<8xf32>
  }
  return
}
// -----
!row = memref<8xf32>
func.func @fill(%A: !row, %B: !row, %x: f32, %flag: i1) {
  %p = memref.alloca() : memref<!row>
  %pp = memref.alloca() : memref<memref<!row>>
  memref.store %A, %p[] : memref<!row>
  memref.store %p, %pp[] : memref<memref<!row>>
  %q = memref.load %pp[] : memref<memref<!row>>
  memref.store %B, %q[] : memref<!row>
  affine.for %i = 0 to 8 {
    %row = memref.load %p[] : memref<!row>
    affine.store %x, %row[%i] : !row
    // next
  }
  return
}
// ^ equivalent
// -----
// replace: memref.store %B, %q => memref.store %A, %q
// ^ unproven
// -----
// replace: // next => memref.store %A, %p[] : memref<!row>
// ^ unproven
// -----
// replace: // next => "my.set"(%pp) : (memref<memref<!row>>) -> ()
// ^ unproven
// -----
// replace: memref.store %B, %q[] : memref<!row> => scf.if %flag { memref.store %B, %q[] : memref<!row> }
// ^ unproven
