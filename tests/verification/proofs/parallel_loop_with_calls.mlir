// The calls have no order, but none of them can change a buffer that the loop only loads from.
func.func private @use(i32)
func.func private @see(memref<i32>)
func.func @f(%n: index, %x: i32, %y: i32) {
  scf.forall (%i) in (%n) {
    func.call @use(%x) : (i32) -> ()
  }
  return
}
// -----
func.func private @use(i32)
func.func private @see(memref<i32>)
func.func @f(%n: index, %x: i32, %y: i32) {
  %cell = memref.alloc() : memref<i32>
  memref.store %x, %cell[] : memref<i32>
  // before
  scf.forall (%i) in (%n) {
    %held = memref.load %cell[] : memref<i32>
    func.call @use(%held) : (i32) -> ()
    // inside
  }
  return
}
// ^ equivalent
// -----
// replace: store %x => store %y
// ^ unproven
// -----
// replace: // inside => memref.store %y, %cell[] : memref<i32>
// ^ unproven
// -----
// replace: // before => memref.dealloc %cell : memref<i32>
// ^ unproven
// -----
// replace: // inside => %view = memref.cast %cell : memref<i32> to memref<i32, strided<[]>> memref.store %y, %view[] : memref<i32, strided<[]>>
// ^ unproven
