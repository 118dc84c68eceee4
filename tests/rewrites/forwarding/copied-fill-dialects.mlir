// The new fill is in a dialect that the function has. With no loop at all, the copy stays.
// set: assume-distinct-arguments = true
memref.global "private" constant @ones : memref<4xf32> = dense<1.0>
func.func @in_linalg(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  %t = memref.alloc() : memref<4xf32>
  linalg.fill ins(%x : f32) outs(%t : memref<4xf32>)
  memref.copy %t, %A : memref<4xf32> to memref<4xf32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%A : memref<4xf32>) {
  ^bb0(%v: f32):
    %w = arith.addf %v, %v : f32
    linalg.yield %w : f32
  }
  memref.copy %t, %B : memref<4xf32> to memref<4xf32>
  return
}
func.func @no_loop(%A: memref<4xf32>) {
  %ones = memref.get_global @ones : memref<4xf32>
  memref.copy %ones, %A : memref<4xf32> to memref<4xf32>
  return
}
func.func @in_scf(%A: memref<?xf32>, %B: memref<?xf32>, %C: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  scf.for %k = %c0 to %n step %c1 {
    memref.store %x, %A[%k] : memref<?xf32>
  }
  memref.copy %A, %B : memref<?xf32> to memref<?xf32>
  %ones = memref.get_global @ones : memref<4xf32>
  memref.copy %ones, %C : memref<4xf32> to memref<4xf32>
  return
}
// ===== fix: forward
// The new fill is in a dialect that the function has. With no loop at all, the copy stays.
// set: assume-distinct-arguments = true
memref.global "private" constant @ones : memref<4xf32> = dense<1.0>
func.func @in_linalg(%A: memref<4xf32>, %B: memref<4xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%B : memref<4xf32>)
  linalg.fill ins(%x : f32) outs(%A : memref<4xf32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%A : memref<4xf32>) {
  ^bb0(%v: f32):
    %w = arith.addf %v, %v : f32
    linalg.yield %w : f32
  }
  return
}
func.func @no_loop(%A: memref<4xf32>) {
  %ones = memref.get_global @ones : memref<4xf32>
  memref.copy %ones, %A : memref<4xf32> to memref<4xf32>
  return
}
func.func @in_scf(%A: memref<?xf32>, %B: memref<?xf32>, %C: memref<4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  scf.for %k = %c0 to %n step %c1 {
    memref.store %x, %A[%k] : memref<?xf32>
  }
  %B_size0 = memref.dim %B, %c0 : memref<?xf32>
  scf.for %i = %c0 to %B_size0 step %c1 {
    memref.store %x, %B[%i] : memref<?xf32>
  }
  %fill = arith.constant 1.0 : f32
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %fill, %C[%i] : memref<4xf32>
  }
  return
}
