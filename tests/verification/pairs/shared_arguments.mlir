// set: assume-distinct-arguments = false
func.func @twice(%in: memref<f32>, %out: memref<f32>, %x: f32) -> f32 {
  affine.store %x, %out[] : memref<f32>
  %y = affine.load %in[] : memref<f32>
  return %y : f32
}
// -----
func.func @twice(%in: memref<f32>, %out: memref<f32>, %x: f32) -> f32 {
  %y = affine.load %in[] : memref<f32>
  affine.store %x, %out[] : memref<f32>
  return %y : f32
}
// ^ different: if %in and %out are one memref, the result is 0.441618, not 0.313824
//   line 2 has moved from line 4: %y = affine.load %in[] : memref<f32>
//   now, %in[] at line 2 reads what it held on entry
//   before, %in[] at line 4 reads the value stored at line 3
