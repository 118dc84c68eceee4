// no finding and no edit: threads exchange values through %S.
func.func @f(%A: memref<32xf32>, %B: memref<32xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %S = memref.alloc() : memref<32xf32, #gpu.address_space<workgroup>>
    %t = gpu.thread_id x
    %v = affine.load %A[symbol(%t)] : memref<32xf32>
    affine.store %v, %S[symbol(%t)] : memref<32xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %w = affine.load %S[31 - symbol(%t)] : memref<32xf32, #gpu.address_space<workgroup>>
    affine.store %w, %B[symbol(%t)] : memref<32xf32>
    gpu.terminator
  }
  return
}
