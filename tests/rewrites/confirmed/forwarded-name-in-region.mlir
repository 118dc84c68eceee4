// The blocks are those of a region inside the function.
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>, %x: i32) {
  scf.execute_region {
    cf.br ^init
  ^work:
    scf.execute_region {
      %s = arith.muli %x, %x : i32
      %r = arith.subi %s, %v : i32
      memref.store %r, %B[%c0] : memref<4xi32>
      scf.yield
    }
    scf.yield
  ^init:
    %c0 = arith.constant 0 : index
    %s = arith.addi %x, %x : i32
    memref.store %s, %A[%c0] : memref<4xi32>
    %v = memref.load %A[%c0] : memref<4xi32>
    cf.br ^work
  }
  return
}
// ===== fix: forward
// The blocks are those of a region inside the function.
func.func @kernel(%A: memref<4xi32>, %B: memref<4xi32>, %x: i32) {
  scf.execute_region {
    cf.br ^init
  ^work:
    scf.execute_region {
      %s = arith.muli %x, %x : i32
      %r = arith.subi %s, %s_1 : i32
      memref.store %r, %B[%c0] : memref<4xi32>
      scf.yield
    }
    scf.yield
  ^init:
    %c0 = arith.constant 0 : index
    %s_1 = arith.addi %x, %x : i32
    memref.store %s_1, %A[%c0] : memref<4xi32>
    cf.br ^work
  }
  return
}
