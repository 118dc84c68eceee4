// Each constant is decoded by its type: a splat of `i9` in hex, a negative zero, a blob.
// set: assume-distinct-arguments = true
memref.global "private" constant @odd : memref<2xi9> = dense<"0x0101">
memref.global "private" constant @signs : memref<2xi1> = dense<[1, 00]>
memref.global "private" constant @zero : memref<2xf32> = dense<[1.0, - 0.0]>
memref.global "private" constant @blob : memref<2xi32> = dense_resource<two>
func.func @f() -> (i9, i1, f32, i32) {
  %odd = memref.get_global @odd : memref<2xi9>
  %a = affine.load %odd[1] : memref<2xi9>
  %signs = memref.get_global @signs : memref<2xi1>
  %b = affine.load %signs[1] : memref<2xi1>
  %zero = memref.get_global @zero : memref<2xf32>
  %c = affine.load %zero[1] : memref<2xf32>
  %blob = memref.get_global @blob : memref<2xi32>
  %d = affine.load %blob[1] : memref<2xi32>
  return %a, %b, %c, %d : i9, i1, f32, i32
}
{-# dialect_resources: { builtin: { two: "0x0400000001000000FEFFFFFF" } } #-}
// ===== fix: forward
// Each constant is decoded by its type: a splat of `i9` in hex, a negative zero, a blob.
// set: assume-distinct-arguments = true
memref.global "private" constant @odd : memref<2xi9> = dense<"0x0101">
memref.global "private" constant @signs : memref<2xi1> = dense<[1, 00]>
memref.global "private" constant @zero : memref<2xf32> = dense<[1.0, - 0.0]>
memref.global "private" constant @blob : memref<2xi32> = dense_resource<two>
func.func @f() -> (i9, i1, f32, i32) {
  %a = arith.constant -255 : i9
  %b = arith.constant false
  %c = arith.constant -0.0 : f32
  %d = arith.constant -2 : i32
  return %a, %b, %c, %d : i9, i1, f32, i32
}
{-# dialect_resources: { builtin: { two: "0x0400000001000000FEFFFFFF" } } #-}
