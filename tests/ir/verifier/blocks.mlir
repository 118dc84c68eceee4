func.func @f(%x: f32) {
//~ invalid-ir at `func.func`: the body must end with `func.return`
  %y = arith.negf %x : f32
}

// -----

func.func @f(%x: f32) -> f64 {
  return %x : f32
//~ invalid-ir at `return`: value 1 is `f32`, but `@f` returns `f64`
}

// -----

func.func @f(%x: f32) {
  return
//~ invalid-ir at `return`: a terminator must be the last op of its block
  %y = arith.negf %x : f32
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 8 {
    return
//~ invalid-ir at `return`: `affine.for` ends with `affine.yield`, not `func.return`
  }
  return
}

// -----

func.return
//~ invalid-ir at `func.return`: `func.return` can only end the body of a function

// -----

func.func @f(%x: f32) {
  %r = affine.for %i = 0 to 8 iter_args(%a = %x) -> f32 {
    affine.yield
//~ invalid-ir at `affine.yield`: this has 0 values, but its `affine.for` returns 1
  }
  return
}

// -----

func.func @f(%x: f32) {
  %r = affine.for %i = 0 to 8 iter_args(%a = %x) -> f32 {
//~ invalid-ir at `affine.for`: the body must end with `affine.yield`
    %b = arith.negf %a : f32
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  %r = scf.if %c -> f32 {
//~ invalid-ir at `scf.if`: an `if` with results needs an `else`
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f() {
  cf.br ^nowhere
//~ invalid-ir at `^nowhere`: there is no block `^nowhere` in this region
}

// -----

func.func @f(%x: f32) {
  cf.br ^next(%x : f32)
//~ invalid-ir at `^next`: operand 1 is `f32`, but `^next` takes `index`
^next(%k: index):
  return
}

// -----

func.func @f() {
  cf.br ^next
^next:
  return
^next:
//~ invalid-ir at `^next`: the block `^next` is already defined
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 8 {
    cf.br ^more
//~ invalid-ir at `cf.br`: the body of `affine.for` cannot branch
  ^more:
//~ invalid-ir at `^more`: a region of `affine.for` has only one block
    affine.yield
  }
  return
}

// -----

"func.func"() <{function_type = (f32) -> (), sym_name = "f"}> ({
//~ invalid-ir at `"func.func"`: argument 1 is `f64`, but its type has `f32`
^bb0(%x: f64):
  "func.return"() : () -> ()
}) : () -> ()
