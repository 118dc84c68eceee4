!table = memref<8x8xi32>
func.func @kernel(%a: memref<8x8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  // Rows.
  scf.for %row = %c0 to %c7 step %c1 {  // All but the last.
    %below = arith.addi %row, %c1 : index  // The next row.
    %sum = scf.for %column = %c0 to %below step %c1 iter_args(%acc = %x) -> i32 {
      // One cell.
      %v = memref.load %a[%below, %column] {my.tag = 1} : !table loc("k.c":3:5)
      %next = arith.addi %acc, %v : i32
      scf.yield %next : i32 loc("k.c":4:5)
    } {unroll = 2} loc("k.c":2:3)
    memref.store %sum, %a[%row, %c0] : !table
  }
  return
}
// ===== steps: 7 raise
// Raise the nest of %row to affine ops
!table = memref<8x8xi32>
func.func @kernel(%a: memref<8x8xi32>, %x: i32) {
  // Rows.
  affine.for %row = 0 to 7 {  // All but the last.
    // The next row.
    %sum = affine.for %column = 0 to affine_map<(d0) -> (d0 + 1)>(%row) iter_args(%acc = %x) -> (i32) {
      // One cell.
      %v = affine.load %a[%row + 1, %column] {my.tag = 1} : !table loc("k.c":3:5)
      %next = arith.addi %acc, %v : i32
      affine.yield %next : i32 loc("k.c":4:5)
    } {unroll = 2} loc("k.c":2:3)
    affine.store %sum, %a[%row, 0] : !table
  }
  return
}
