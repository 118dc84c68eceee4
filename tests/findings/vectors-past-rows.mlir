// A row of unknown length may be shorter than the vector, which then reads the next row.
func.func @unknown_row(%n: index, %x: f32) -> vector<8xf32> {
  %t = memref.alloc(%n) : memref<2x?xf32>
  affine.store %x, %t[0, 0] : memref<2x?xf32>
  affine.store %x, %t[1, 0] : memref<2x?xf32>
  %v = affine.vector_load %t[0, 0] : memref<2x?xf32>, vector<8xf32>
  return %v : vector<8xf32>
}
// So does one that starts near the end.
func.func @unknown_start(%a: memref<2x8xf32>, %k: index, %x: f32, %v: vector<4xf32>) -> f32 {
  affine.store %x, %a[1, 0] : memref<2x8xf32>
  affine.vector_store %v, %a[0, symbol(%k)] : memref<2x8xf32>, vector<4xf32>
  %y = affine.load %a[1, 0] : memref<2x8xf32>
  return %y : f32
}
// One that starts at a multiple of its length stays in its row.
func.func @aligned(%a: memref<2x8xf32>, %n: index, %x: f32, %v: vector<4xf32>) -> f32 {
  affine.store %x, %a[1, 0] : memref<2x8xf32>
  affine.for %j = 0 to %n step 4 {
    affine.vector_store %v, %a[0, %j] : memref<2x8xf32>, vector<4xf32>
  }
  %y = affine.load %a[1, 0] : memref<2x8xf32>
  // ^ forwardable-load: %a[1, 0] still holds %x, which was stored at line 18
  return %y : f32
}
