func.func @races(%a: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  scf.parallel (%i) = (%c0) to (%c63) step (%c1) {
  // ^ parallel-race: iterations of this parallel loop race: iteration %i = 0 writes %a[1] (line 8), and iteration %i = 1 reads it (line 6)
    %v = memref.load %a[%i] : memref<64xf32>
    %next = arith.addi %i, %c1 : index
    memref.store %v, %a[%next] : memref<64xf32>
    scf.reduce
  }
  return
}
func.func @steps_over_its_writes(%a: memref<64xi32>, %start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c63 = arith.constant 63 : index
  %sum = scf.parallel (%i) = (%c0) to (%c63) step (%c2) init (%start) -> i32 {
    %v = memref.load %a[%i] : memref<64xi32>
    %next = arith.addi %i, %c1 : index
    memref.store %v, %a[%next] : memref<64xi32>
    scf.reduce(%v : i32) {
    ^bb0(%left: i32, %right: i32):
      %both = arith.addi %left, %right : i32
      scf.reduce.return %both : i32
    }
  }
  return %sum : i32
}
func.func @generic(%a: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  "scf.parallel"(%c0, %c0, %c8, %c8, %c1, %c1) <{operandSegmentSizes = array<i32: 2, 2, 2, 0>}> ({
  // ^ parallel-race: iterations of this parallel loop race: iteration (%i = 0, %j = 0) writes %a[0] (line 36), and iteration (%i = 0, %j = 1) writes it (line 36)
  ^bb0(%i: index, %j: index):
    memref.store %j, %a[%i] : memref<8xindex>
    "scf.reduce"() : () -> ()
  }) : (index, index, index, index, index, index) -> ()
  return
}
