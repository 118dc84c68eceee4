// An unknown op does not make %k a symbol.
func.func @k(%A: memref<16xi32>, %B: memref<16xi32>, %z: i32) {
  affine.for %o = 0 to 4 {
    "other.region"() ({
      %k = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%o)
      affine.for %i = affine_map<(d0) -> (d0)>(%k) to 8 {
        affine.store %z, %B[%i + %k] : memref<16xi32>
      }
      affine.for %j = affine_map<(d0) -> (d0 - 1)>(%k) to 7 {
        %a = affine.load %B[%j + 1 + %k] : memref<16xi32>
        affine.store %a, %A[%j + 1] : memref<16xi32>
      }
      "other.end"() : () -> ()
    }) : () -> ()
  }
  return
}
// ===== fix: fuse
// An unknown op does not make %k a symbol.
func.func @k(%A: memref<16xi32>, %B: memref<16xi32>, %z: i32) {
  affine.for %o = 0 to 4 {
    "other.region"() ({
      %k = affine.apply affine_map<(d0) -> (d0 floordiv 2)>(%o)
      affine.for %j = affine_map<(d0) -> (d0 - 1)>(%k) to 7 {
        affine.store %z, %B[%j + %k + 1] : memref<16xi32>
        %a = affine.load %B[%j + 1 + %k] : memref<16xi32>
        affine.store %a, %A[%j + 1] : memref<16xi32>
      }
      "other.end"() : () -> ()
    }) : () -> ()
  }
  return
}
