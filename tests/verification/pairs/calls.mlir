func.func private @log(f32)
func.func private @flush()
func.func @report(%in: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %in[%i] : memref<4xf32>
    func.call @log(%x) : (f32) -> ()
  }
  func.call @flush() : () -> ()
  return
}
// -----
// replace: 0 to 4 => 1 to 5
// replace: [%i] => [%i - 1]
// ^ equivalent: proven for all inputs
// -----
// replace: [%i] => [3 - %i]
// ^ different: @log at line 6 for %i = 0 is passed 0.49244, not 0.250172
//   line 5 is now: %x = affine.load %in[3 - %i] : memref<4xf32>
//   line 5 was: %x = affine.load %in[%i] : memref<4xf32>
// -----
// replace: 0 to 4 => 0 to 3
// ^ different: outside call number 4 is to @flush at line 8
//   line 4 is now: affine.for %i = 0 to 3
//   line 4 was: affine.for %i = 0 to 4
//   before, it is to @log at line 6 for %i = 3
// -----
// replace: func.call @flush() : () -> () =>
// ^ different: outside call number 5 is never made
//   line 8 of the first version is gone: func.call @flush() : () -> ()
//   before, it is to @flush at line 8
