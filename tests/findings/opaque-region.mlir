func.func @f(%a: memref<8xi32>, %x: i32) {
  affine.store %x, %a[0] : memref<8xi32>
  %loop = krnl.define_loops 1
  krnl.iterate(%loop) with (%loop -> %n = 0 to 4) {
    %from_outside = affine.load %a[0] : memref<8xi32>
    affine.for %i = 0 to 8 {
      %first = affine.load %a[%i] : memref<8xi32>
      %second = affine.load %a[%i] : memref<8xi32>
      // ^ redundant-load: %a[%i] was already loaded as %first at line 7, and has not changed
    }
  }
  return
}
