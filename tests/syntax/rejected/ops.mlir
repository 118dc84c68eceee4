func.func @f(%m: memref<8xf32>) {
  %v = affine.load %m[0 : memref<8xf32>
//~ syntax-error at `:`: expected `]` or `,`, found `:`; the form is `%v = affine.load %m[%i, %j] : memref<8x8xf32>`
  %w = affine.load %m[0] :
//~ syntax-error at `:`: expected a type after this; the form is `%v = affine.load %m[%i, %j] : memref<8x8xf32>`
  %x = affine.load %m[i] : memref<8xf32>
//~ syntax-error at `i`: expected a value such as `%i`, found `i`
  %y = affine.load %m[0] : memref<8xf32
//~ syntax-error at `memref`: the `<` after `memref` is never closed: add a `>`
  affine.store %v %m[0] : memref<8xf32>
//~ syntax-error at `%m`: expected `,`, found `%m`; the form is `affine.store %v, %m[%i, %j] : memref<8x8xf32>`
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = affine.lod %m[0] : memref<8xf32>
//~ syntax-error at `affine.lod`: unknown op `affine.lod`; did you mean `affine.load`?
  %w = afine.load %m[0] : memref<8xf32>
//~ syntax-error at `afine.load`: unknown op `afine.load`; did you mean `affine.load`?
  %x = lood %m[0] : memref<8xf32>
//~ syntax-error at `lood`: unknown op `lood`: a name starts with its dialect, as in `affine.for`
  %y =
//~ syntax-error at `%y`: expected an op, as in `%x = arith.addf %a, %b : f32`
  affine.store %y, %m[0] : memref<8xf32>
  return
}

// -----

func.func @f() {
  affine.for %i = 0 too 8 {
//~ syntax-error at `too`: expected `to`, found `too`; the form is `affine.for %i = 0 to %n { ... }`
  }
  affine.for %i 0 to 8 {
//~ syntax-error at `0`: expected `=`, found `0`; the form is `affine.for %i = 0 to %n { ... }`
  }
  affine.for %i = 0 to {
//~ syntax-error at `{`: expected a bound, found `{`; the form is `affine.for %i = 0 to %n { ... }`
  }
  return
}

// -----

func.func @f(%x: f32) {
  %y = arith.addf %x, %x fastmath<quick> : f32
//~ syntax-error at `fastmath<quick>`: expected a flag such as `fast` or `nsw`, found `fastmath<quick>`
  %c = arith.cmpf less, %x, %x : f32
//~ syntax-error at `less`: expected one of false, oeq, ogt, oge, olt, ole, one, ord, ueq, ugt, uge, ult, ule, une, uno, true
  return
}

// -----

func.func @f(%n: index) {
  scf.parallel (%i, %j) = (%n) to (%n) step (%n) {
//~ syntax-error at `scf.parallel`: the form is `scf.parallel (%i) = (%from) to (%to) step (%step) { ... }`
  }
  return
}

// -----

func.func @f() {
  "some.op() : () -> ()
//~ syntax-error at `"some.op()`: this string is never closed
  return
}

// -----

func.func @f(%x: f32) {
  some.op (%x : f32
//~ syntax-error at `(`: this `(` is never closed: add a `)`
  return
}

// -----

func.func @f() {
  some.op {size = 1
//~ syntax-error at `{`: this `{` is never closed: add a `}`
  return
}

// -----

func.func @f() {
  %m = memref.alloc() {alignment = 64 : memref<8xf32>
//~ syntax-error at `{`: this `{` is never closed: add a `}`
  return
}
