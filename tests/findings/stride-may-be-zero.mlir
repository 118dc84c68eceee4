// The stride that the caller picks may be 0, and then the second store overwrites the first.
!row = memref<4xf32, strided<[?]>>
func.func private @any_stride(%m: !row, %v: f32, %w: f32) -> f32 {
  affine.store %v, %m[0] : !row
  affine.store %w, %m[1] : !row
  %x = affine.load %m[0] : !row
  return %x : f32
}
func.func private @stride_two(%m: !row, %v: f32, %w: f32) -> f32 {
  affine.store %v, %m[0] : !row
  affine.store %w, %m[1] : !row
  %x = affine.load %m[0] : !row
  // ^ forwardable-load: %m[0] still holds %v, which was stored at line 10
  return %x : f32
}
func.func @caller(%a: memref<32xf32>, %stride: index, %v: f32, %w: f32) -> (f32, f32) {
  %any = memref.subview %a[0] [4] [%stride] : memref<32xf32> to !row
  %x = call @any_stride(%any, %v, %w) : (!row, f32, f32) -> f32
  %even = memref.subview %a[0] [4] [2] : memref<32xf32> to memref<4xf32, strided<[2]>>
  %two = memref.cast %even : memref<4xf32, strided<[2]>> to !row
  %y = call @stride_two(%two, %v, %w) : (!row, f32, f32) -> f32
  return %x, %y : f32, f32
}
