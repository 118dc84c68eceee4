// An atomic in a callee orders the caller's memory too.
func.func private @signal(%flag: memref<i32>, %x: i32) {
  %old = memref.atomic_rmw assign %x, %flag[] : (i32, memref<i32>) -> i32
  return
}
func.func @published(%data: memref<i32>, %flag: memref<i32>, %x: i32, %y: i32) {
  affine.store %x, %data[] : memref<i32>
  call @signal(%flag, %x) : (memref<i32>, i32) -> ()
  affine.store %y, %data[] : memref<i32>
  return
}
// Iteration 0 waits for iteration 1, which writes what it then reads.
func.func @handed_back(%out: memref<2xi32>, %flag: memref<i32>, %x: i32) {
  %box = memref.alloc() : memref<3xi32>
  affine.parallel (%i) = (0) to (2) {
    affine.store %x, %box[%i] : memref<3xi32>
    "threads.barrier"() : () -> ()
    %v = affine.load %box[1 - %i] : memref<3xi32>
    affine.store %v, %out[%i] : memref<2xi32>
  }
  return
}
// In GPU code, memory space 3 belongs to the workgroup.
func.func @numbered_space(%out: memref<32xf32>, %x: f32) {
  %tile = memref.alloc() : memref<32xf32, 3>
  %t = gpu.thread_id x
  affine.store %x, %tile[symbol(%t)] : memref<32xf32, 3>
  gpu.barrier
  %w = affine.load %tile[symbol(%t)] : memref<32xf32, 3>
  affine.store %w, %out[symbol(%t)] : memref<32xf32>
  return
}
// No other thread can reach this one.
func.func @own(%flag: memref<i32>, %x: i32) -> i32 {
  %mine = memref.alloca() : memref<i32>
  affine.store %x, %mine[] : memref<i32>
  %old = memref.atomic_rmw addi %x, %flag[] : (i32, memref<i32>) -> i32
  %v = affine.load %mine[] : memref<i32>
  // ^ forwardable-load: %mine[] still holds %x, which was stored at line 36
  return %v : i32
}
