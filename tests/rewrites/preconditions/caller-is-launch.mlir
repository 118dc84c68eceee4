// The launch passes one memref twice.
// set: assume-distinct-arguments = true
module attributes {gpu.container_module} {
  gpu.module @device {
    gpu.func @k(%a: memref<4xf32>, %b: memref<4xf32>, %x: f32, %y: f32) kernel {
      affine.store %x, %a[0] : memref<4xf32>
      affine.store %y, %b[0] : memref<4xf32>
      %v = affine.load %a[0] : memref<4xf32>
      affine.store %v, %a[1] : memref<4xf32>
      gpu.return
    }
  }
  func.func @main(%m: memref<4xf32>, %x: f32, %y: f32) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @device::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%m : memref<4xf32>, %m : memref<4xf32>, %x : f32, %y : f32)
    return
  }
}
// ===== fix: forward
// unchanged
