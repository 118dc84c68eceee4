// A second alloca in ^loop would pile up, so the private buffer is on the heap.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %t = memref.alloca() : memref<8xi32>
  cf.br ^loop(%c1 : index)
^loop(%k: index):
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %t[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 4 {
    %a = affine.load %t[%i] : memref<8xi32>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  %next = arith.addi %k, %c1 : index
  %again = arith.cmpi slt, %k, %n : index
  cf.cond_br %again, ^loop(%next : index), ^end
^end:
  memref.copy %t, %A : memref<8xi32> to memref<8xi32>
  return
}
// ===== line 11: keeping the producer
// refactor.rewrite: Fuse with the loop at line 7, at depth 1, keeping the producer, making %i serial: a private buffer of 4 B stands in for %t (assumes %A and %B do not alias)
// A second alloca in ^loop would pile up, so the private buffer is on the heap.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index) {
  %c1 = arith.constant 1 : index
  %t = memref.alloca() : memref<8xi32>
  cf.br ^loop(%c1 : index)
^loop(%k: index):
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %t[%i] : memref<8xi32>
  }
  %t_private = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 4 {
    %a_1 = affine.load %A[%i] : memref<8xi32>
    affine.store %a_1, %t_private[0] : memref<1xi32>
    %a = affine.load %t_private[0] : memref<1xi32>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  memref.dealloc %t_private : memref<1xi32>
  %next = arith.addi %k, %c1 : index
  %again = arith.cmpi slt, %k, %n : index
  cf.cond_br %again, ^loop(%next : index), ^end
^end:
  memref.copy %t, %A : memref<8xi32> to memref<8xi32>
  return
}
