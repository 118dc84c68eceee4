// Spellings of 2019 to 2022.

#shift = (d0) -> (d0 + 2)
#even = (d0)[s0] : (d0 - s0 >= 0)
func @declared(f32)
func @bare(%n: index) -> memref<64xf32, (d0) -> (d0 + 2)> {
  %one = constant 1.0 : f32
  %m = alloc() : memref<64xf32, (d0) -> (d0 + 2)>
  %size = dim %m, 0 : memref<64xf32, #shift>
  affine.for %i = (d0) -> (d0)(%n) to 64 {
    affine.if #even(%i)[%n] {
      %j = affine.apply (d0) -> (d0 - 1)(%i)
      %v = load %m[%j] : memref<64xf32, #shift>
      %w = addf %v, %one : f32
      %less = cmpf "olt", %v, %w : f32
      store %w, %m[%i] : memref<64xf32, #shift>
      call @declared(%w) : (f32) -> ()
    }
  }
  return %m : memref<64xf32, #shift>
}

// -----

!row = type memref<4xf32, offset: ?, strides: [1]>
builtin.func @mixed(%r: !row, %c: i1) {
  %c0 = std.constant 0 : index
  %v = memref.load %r[%c0] : !row
  %w = arith.mulf %v, %v : f32
  cond_br %c, ^done, ^done
^done:
  return
}

// -----

"module"() ({
  "func"() ({
  ^bb0(%m: memref<4xf32>):
    "affine.for"() ({
    ^bb0(%i: index):
      %v = "affine.load"(%m, %i) : (memref<4xf32>, index) -> f32
      %w = "std.addf"(%v, %v) : (f32, f32) -> f32
      "affine.terminator"() : () -> ()
    }) {lower_bound = () -> (0), step = 1 : index, upper_bound = () -> (4)} : () -> ()
    "std.return"() : () -> ()
  }) {sym_name = "old", type = (memref<4xf32>) -> ()} : () -> ()
}) : () -> ()
