// A thread's number is taken outside its launch.
func.func @f(%A: memref<8xindex>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %outer = gpu.thread_id x
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %inner = gpu.thread_id x
    memref.store %inner, %A[%tx] : memref<8xindex>
    gpu.terminator
  }
  return
}
// -----
// replace: store %inner => store %outer
// =====
// Outside calls have lost their order.
func.func private @g(index)
func.func @f() {
  affine.for %i = 0 to 4 {
    func.call @g(%i) : (index) -> ()
  }
  return
}
// -----
// replace: affine.for %i = 0 to 4 => affine.parallel (%i) = (0) to (4)
// =====
// An atomic update in a parallel loop is no longer atomic.
func.func @f(%A: memref<i32>) {
  %one = arith.constant 1 : i32
  affine.parallel (%i) = (0) to (4) {
    %old = memref.atomic_rmw addi %one, %A[] : (i32, memref<i32>) -> i32
  }
  return
}
// -----
// replace: %old = memref.atomic_rmw addi %one, %A[] : (i32, memref<i32>) -> i32 => %old = memref.load %A[] : memref<i32> %new = arith.addi %old, %one : i32 memref.store %new, %A[] : memref<i32>
// =====
// A linalg op in a linalg op has counters of its own.
func.func @f(%A: memref<4xindex>, %T: tensor<4xindex>) -> tensor<4xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%T : tensor<4xindex>) {
  ^bb0(%o: index):
    %outer = linalg.index 0 : index
    %s = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%T : tensor<4xindex>) {
    ^bb0(%p: index):
      %inner = linalg.index 0 : index
      linalg.yield %inner : index
    } -> tensor<4xindex>
    %z = arith.constant 1 : index
    %e = tensor.extract %s[%z] : tensor<4xindex>
    linalg.yield %e : index
  } -> tensor<4xindex>
  return %r : tensor<4xindex>
}
// -----
// replace: yield %inner => yield %outer
// =====
// Another thread of the kernel owns the cell that is written back.
gpu.module @m {
gpu.func @f(%A: memref<8xf32>) kernel {
  %z = arith.constant 0 : index
  %t = gpu.thread_id x
  %x = arith.constant 1.0 : f32
  memref.store %x, %A[%t] : memref<8xf32>
  gpu.return
}
}
// -----
// replace: gpu.return => %y = memref.load %A[%z] : memref<8xf32> memref.store %y, %A[%z] : memref<8xf32> gpu.return
