func.func private @again(%m: memref<0x3xf32, affine_map<(r, c) -> (c, r)>>) {
  call @again(%m) : (memref<0x3xf32, affine_map<(r, c) -> (c, r)>>) -> ()
  return
}
