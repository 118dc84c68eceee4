func.func private @again(%m: memref<3x0xf32>) {
  call @again(%m) : (memref<3x0xf32>) -> ()
  return
}
