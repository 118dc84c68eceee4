// A scalar on the stack needs no guard, and a layout that is not known does not hide the cell.
func.func @kernel(%n: index, %x: i32) -> i32 {
  %t = memref.alloca() : memref<i32>
  affine.store %x, %t[] : memref<i32>
  // The count.
  affine.for %i = 0 to %n {
    %old = affine.load %t[] : memref<i32> // so far
    %new = arith.addi %old, %x : i32
    affine.store %new, %t[] : memref<i32> // one more
  } // counted
  %r = affine.load %t[] : memref<i32>
  return %r : i32
}
func.func @strided(%a: memref<?xindex, strided<[?]>>, %k: index) {
  affine.for %i = 0 to 8 {
    %old = affine.load %a[symbol(%k)] : memref<?xindex, strided<[?]>>
    affine.store %i, %a[symbol(%k)] : memref<?xindex, strided<[?]>>
  }
  return
}
// set: assume-distinct-arguments = false
// ===== steps: 6 carry
// Carry %t[] through the %i loop in iter_args
// A scalar on the stack needs no guard, and a layout that is not known does not hide the cell.
func.func @kernel(%n: index, %x: i32) -> i32 {
  %t = memref.alloca() : memref<i32>
  affine.store %x, %t[] : memref<i32>
  %old_init = affine.load %t[] : memref<i32> // so far
  // The count.
  %old_final = affine.for %i = 0 to %n iter_args(%old = %old_init) -> (i32) {
    %new = arith.addi %old, %x : i32
    affine.yield %new : i32
  } // counted
  affine.store %old_final, %t[] : memref<i32> // one more
  %r = affine.load %t[] : memref<i32>
  return %r : i32
}
func.func @strided(%a: memref<?xindex, strided<[?]>>, %k: index) {
  affine.for %i = 0 to 8 {
    %old = affine.load %a[symbol(%k)] : memref<?xindex, strided<[?]>>
    affine.store %i, %a[symbol(%k)] : memref<?xindex, strided<[?]>>
  }
  return
}
// set: assume-distinct-arguments = false
// ===== steps: 15 carry
// Carry %a[%k] through the %i loop in iter_args
// A scalar on the stack needs no guard, and a layout that is not known does not hide the cell.
func.func @kernel(%n: index, %x: i32) -> i32 {
  %t = memref.alloca() : memref<i32>
  affine.store %x, %t[] : memref<i32>
  // The count.
  affine.for %i = 0 to %n {
    %old = affine.load %t[] : memref<i32> // so far
    %new = arith.addi %old, %x : i32
    affine.store %new, %t[] : memref<i32> // one more
  } // counted
  %r = affine.load %t[] : memref<i32>
  return %r : i32
}
func.func @strided(%a: memref<?xindex, strided<[?]>>, %k: index) {
  %old_init = affine.load %a[symbol(%k)] : memref<?xindex, strided<[?]>>
  %old_final = affine.for %i = 0 to 8 iter_args(%old = %old_init) -> (index) {
    affine.yield %i : index
  }
  affine.store %old_final, %a[symbol(%k)] : memref<?xindex, strided<[?]>>
  return
}
// set: assume-distinct-arguments = false
