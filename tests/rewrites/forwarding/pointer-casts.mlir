// The memory of a marked pointer is a buffer of its own. A descriptor or an unmarked pointer
// may lead anywhere.
// set: assume-distinct-arguments = true
func.func @marked(%p: !llvm.ptr {llvm.noalias}, %q: !fir.ref<!fir.array<4xf32>> {llvm.noalias}, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = "fir.convert"(%q) : (!fir.ref<!fir.array<4xf32>>) -> memref<4xf32>
  %again = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  %v = affine.load %again[0] : memref<4xf32>
  return %v : f32
}
func.func @other_type(%p: !llvm.ptr {llvm.noalias}, %x: f32, %y: i32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xi32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xi32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @unmarked(%p: !llvm.ptr, %q: !llvm.ptr, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = builtin.unrealized_conversion_cast %q : !llvm.ptr to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @boxed(%p: !fir.ref<!fir.box<f32>> {llvm.noalias}, %B: memref<4xf32>, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !fir.ref<!fir.box<f32>> to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %B[0] : memref<4xf32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @used_raw(%p: !llvm.ptr {llvm.noalias}, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  llvm.store %y, %p : f32, !llvm.ptr
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
// ===== fix: forward
// The memory of a marked pointer is a buffer of its own. A descriptor or an unmarked pointer
// may lead anywhere.
// set: assume-distinct-arguments = true
func.func @marked(%p: !llvm.ptr {llvm.noalias}, %q: !fir.ref<!fir.array<4xf32>> {llvm.noalias}, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = "fir.convert"(%q) : (!fir.ref<!fir.array<4xf32>>) -> memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  return %x : f32
}
func.func @other_type(%p: !llvm.ptr {llvm.noalias}, %x: f32, %y: i32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xi32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xi32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @unmarked(%p: !llvm.ptr, %q: !llvm.ptr, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  %b = builtin.unrealized_conversion_cast %q : !llvm.ptr to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @boxed(%p: !fir.ref<!fir.box<f32>> {llvm.noalias}, %B: memref<4xf32>, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !fir.ref<!fir.box<f32>> to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  affine.store %y, %B[0] : memref<4xf32>
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
func.func @used_raw(%p: !llvm.ptr {llvm.noalias}, %x: f32, %y: f32) -> f32 {
  %a = builtin.unrealized_conversion_cast %p : !llvm.ptr to memref<4xf32>
  affine.store %x, %a[0] : memref<4xf32>
  llvm.store %y, %p : f32, !llvm.ptr
  %v = affine.load %a[0] : memref<4xf32>
  return %v : f32
}
