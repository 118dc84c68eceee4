func.func @walks_down_columns(%a: memref<512x512xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  scf.for %j = %c0 to %c512 step %c1 {
  // ^ raisable-loop: once raised to affine ops, this nest would gain from interchange: the innermost loop walks along rows, and fewer cache lines move
    scf.for %i = %c0 to %c512 step %c1 {
      memref.store %x, %a[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
func.func @gains_nothing(%a: memref<512x512xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  scf.for %i = %c0 to %c512 step %c1 {
    scf.for %j = %c0 to %c512 step %c1 {
      memref.store %x, %a[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
func.func @fuses(%a: memref<65536xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 65536 : index
  %t = memref.alloc() : memref<65536xf32>
  scf.for %i = %c0 to %n step %c1 {
  // ^ raisable-loop: once raised to affine ops, this nest would gain from fusion with a later loop: %t shrinks from 256 KB to 4 B
    %v = memref.load %a[%i] : memref<65536xf32>
    %w = arith.mulf %v, %v : f32
    memref.store %w, %t[%i] : memref<65536xf32>
  }
  scf.for %i = %c0 to %n step %c1 {
  // ^ raisable-loop: once raised to affine ops, this nest would gain from fusion with an earlier loop: %t shrinks from 256 KB to 4 B
    %v = memref.load %t[%i] : memref<65536xf32>
    memref.store %v, %a[%i] : memref<65536xf32>
  }
  return
}
