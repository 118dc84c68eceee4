func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
//~ syntax-error at `{`: this `{` is never closed: add a `}`
      %v = affine.load %m[%j] : memref<8xf32>
  }
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i, %i] : memref<8xf32>
//~ invalid-ir at `affine.load`: `%m` has rank 1, but gets 2 subscripts
  }
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i] : memref<8xf32>
    }
//~ syntax-error at `}`: this `}` closes nothing
  }
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i] : memref<8xf32>
  }
  return
}

// -----

func.func @first() {
//~ syntax-error at `{`: this `{` is never closed: add a `}`
  return

func.func @second() {
  call @first() : () -> ()
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8
//~ syntax-error at `8`: expected a `{` to open the body after this; the form is `affine.for %i = 0 to %n { ... }`
    %v = affine.load %m[0] : memref<8xf32>
  }
//~ syntax-error at `}`: this `}` closes nothing
  return
}
