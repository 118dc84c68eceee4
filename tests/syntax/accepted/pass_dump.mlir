// Right: no error: a function pass dumps a function without its module.
// -----// IR Dump After AffineScalarReplacement (affine-scalrep) //----- //
func.func private @ext(memref<4xf32>)

// -----// IR Dump After AffineScalarReplacement (affine-scalrep) //----- //
func.func @k() {
  %0 = memref.get_global @w : memref<4xf32>
  call @ext(%0) : (memref<4xf32>) -> ()
  return
}

