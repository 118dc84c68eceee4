#shifted = affine_map<(i)[s] -> (i + s)>
func.func @leaves(%pad: index) -> memref<8xf32, #shifted> {
  %m = memref.alloc()[%pad] : memref<8xf32, #shifted>
//| normalization-blocked at %m: %m cannot be normalized: its layout depends on run-time values, which are not at hand wherever it is used
  return %m : memref<8xf32, #shifted>
}
func.func @either(%a: index, %b: index, %flag: i1) {
  %first = memref.alloc()[%a] : memref<8xf32, #shifted>
//| normalization-blocked at %first: %first cannot be normalized: it becomes %m (line 9), and affine.load accesses it where the layout's symbol is not at hand (line 10)
//|   line 9: %first becomes %m
//|   line 10: affine.load accesses %m where the layout's symbol is not at hand
  %second = memref.alloc()[%b] : memref<8xf32, #shifted>
//| normalization-blocked at %second: %second cannot be normalized: it becomes %m (line 9), and affine.load accesses it where the layout's symbol is not at hand (line 10)
//|   line 9: %second becomes %m
//|   line 10: affine.load accesses %m where the layout's symbol is not at hand
  %m = arith.select %flag, %first, %second : memref<8xf32, #shifted>
  %v = affine.load %m[0] : memref<8xf32, #shifted>
//| non-normalizable-op at affine.load: affine.load keeps %m from being normalized: the value of the layout's symbol cannot be used in a subscript here
//|   line 7: %first keeps its layout
  return
}
func.func @no_dim(%pads: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %pad = affine.load %pads[%i] : memref<4xindex>
    %m = memref.alloc()[%pad] : memref<8xf32, #shifted>
//| normalization-blocked at %m: %m cannot be normalized: affine.load accesses it where the layout's symbol is not at hand (line 17)
//|   line 17: affine.load accesses %m where the layout's symbol is not at hand
    %v = affine.load %m[0] : memref<8xf32, #shifted>
//| non-normalizable-op at affine.load: affine.load keeps %m from being normalized: the value of the layout's symbol cannot be used in a subscript here
//|   line 16: %m keeps its layout
  }
  return
}
