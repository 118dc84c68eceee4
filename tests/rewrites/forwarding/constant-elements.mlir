memref.global "private" constant @list : memref<2x3xf32> = dense<[[1.0, -2.5, 3.0], [4.0, 5.0e-01, 6.0]]>
memref.global "private" constant @packed : memref<3xf32> = dense<"0xCDCCCC3D000080FF6F12833A">
memref.global "private" constant @words : memref<2xi16> = dense<"0x0100FEFF">
memref.global "private" constant @flags : memref<2xi1> = dense<[false, true]>
memref.global "private" @variable : memref<2xi16> = dense<7>
func.func @kernel(%o: memref<3xf32>) -> (f32, f32, f32, i16, i1, i16) {
  %list = memref.get_global @list : memref<2x3xf32>
  %flat = memref.collapse_shape %list [[0, 1]] : memref<2x3xf32> into memref<6xf32>
  %packed = memref.get_global @packed : memref<3xf32>
  %words = memref.get_global @words : memref<2xi16>
  %flags = memref.get_global @flags : memref<2xi1>
  %variable = memref.get_global @variable : memref<2xi16>
  %half = affine.load %flat[4] : memref<6xf32> loc("half")
  %tenth = affine.load %packed[0] : memref<3xf32>
  %least = affine.load %packed[1] : memref<3xf32>
  %word = affine.load %words[1] : memref<2xi16>
  %flag = affine.load %flags[1] : memref<2xi1>
  %any = affine.load %variable[1] : memref<2xi16>
  affine.for %i = 0 to 3 {
    %v = affine.load %list[1, %i] : memref<2x3xf32>
    affine.store %v, %o[%i] : memref<3xf32>
  }
  return %half, %tenth, %least, %word, %flag, %any : f32, f32, f32, i16, i1, i16
}
// ===== fix: forward
memref.global "private" constant @list : memref<2x3xf32> = dense<[[1.0, -2.5, 3.0], [4.0, 5.0e-01, 6.0]]>
memref.global "private" constant @packed : memref<3xf32> = dense<"0xCDCCCC3D000080FF6F12833A">
memref.global "private" constant @words : memref<2xi16> = dense<"0x0100FEFF">
memref.global "private" constant @flags : memref<2xi1> = dense<[false, true]>
memref.global "private" @variable : memref<2xi16> = dense<7>
func.func @kernel(%o: memref<3xf32>) -> (f32, f32, f32, i16, i1, i16) {
  %list = memref.get_global @list : memref<2x3xf32>
  %variable = memref.get_global @variable : memref<2xi16>
  %half = arith.constant 5.0e-01 : f32 loc("half")
  %tenth = arith.constant 0.1 : f32
  %least = arith.constant 0xFF800000 : f32
  %word = arith.constant -2 : i16
  %flag = arith.constant true
  %any = affine.load %variable[1] : memref<2xi16>
  affine.for %i = 0 to 3 {
    %v = affine.load %list[1, %i] : memref<2x3xf32>
    affine.store %v, %o[%i] : memref<3xf32>
  }
  return %half, %tenth, %least, %word, %flag, %any : f32, f32, f32, i16, i1, i16
}
