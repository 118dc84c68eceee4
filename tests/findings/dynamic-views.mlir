// The outermost size need not be known for a reshape to be followed.
func.func @rows(%a: memref<?xf32>, %n: index, %x: f32) -> f32 {
  %rows = memref.expand_shape %a [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
  affine.store %x, %a[9] : memref<?xf32>
  %v = affine.load %rows[2, 1] : memref<?x4xf32>
  // ^ forwardable-load: %rows[2, 1] still holds %x, which was stored at line 4
  return %v : f32
}
// With an unknown inner size, either name may be any cell of the other.
func.func @unknown_rows(%a: memref<?x?xf32>, %x: f32, %y: f32) -> f32 {
  %flat = memref.collapse_shape %a [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  affine.store %x, %a[1, 0] : memref<?x?xf32>
  affine.store %y, %flat[5] : memref<?xf32>
  %v = affine.load %a[1, 0] : memref<?x?xf32>
  return %v : f32
}
// Views at two unknown offsets may overlap by part of an element.
func.func @offsets(%pool: memref<64xi8>, %p: index, %q: index, %x: i32, %y: i32) -> (i32, i32) {
  %first = memref.view %pool[%p][] : memref<64xi8> to memref<4xi32>
  %second = memref.view %pool[%q][] : memref<64xi8> to memref<4xi32>
  affine.store %x, %first[0] : memref<4xi32>
  affine.store %y, %second[1] : memref<4xi32>
  affine.store %x, %second[0] : memref<4xi32>
  %v = affine.load %first[0] : memref<4xi32>
  %w = affine.load %second[1] : memref<4xi32>
  // ^ forwardable-load: %second[1] still holds %y, which was stored at line 21
  return %v, %w : i32, i32
}
// A narrower store overwrites only part of a wider one, and a float is not the integer.
func.func @types(%x: i64, %y: i32) -> (i64, f32) {
  %c0 = arith.constant 0 : index
  %pool = memref.alloc() : memref<8xi8>
  %wide = memref.view %pool[%c0][] : memref<8xi8> to memref<1xi64>
  %narrow = memref.view %pool[%c0][] : memref<8xi8> to memref<2xi32>
  %floats = memref.view %pool[%c0][] : memref<8xi8> to memref<2xf32>
  affine.store %x, %wide[0] : memref<1xi64>
  affine.store %y, %narrow[1] : memref<2xi32>
  %v = affine.load %wide[0] : memref<1xi64>
  %f = affine.load %floats[1] : memref<2xf32>
  return %v, %f : i64, f32
}
