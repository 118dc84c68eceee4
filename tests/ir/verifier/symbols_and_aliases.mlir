func.func @f() {
  call @missing() : () -> ()
//~ invalid-ir at `call`: `@missing` is not defined in this module
  return
}

// -----

func.func private @f()
func.func private @f()
//~ invalid-ir at `func.func`: `@f` is already defined

// -----

func.func @f(f32)
//~ invalid-ir at `func.func`: `@f` needs a body, or else `private`: `func.func private @f`

// -----

func.func private @g(f32) -> f32
func.func @f(%x: f64) {
  %y = call @g(%x) : (f64) -> f32
//~ invalid-ir at `call`: operand 1 is `f64`, but `@g` takes `f32`
  %z = call @g() : () -> i32
//~ invalid-ir at `call`: this has 0 operands, but `@g` takes 1
//~ invalid-ir at `call`: result 1 is `i32`, but `@g` returns `f32`
  return
}

// -----

memref.global @g : memref<4xf32>
func.func @f() {
  %a = memref.get_global @g : memref<8xf32>
//~ invalid-ir at `memref.get_global`: result 1 is `memref<8xf32>`, but the global is `memref<4xf32>`
  %b = memref.get_global @f : memref<8xf32>
//~ invalid-ir at `memref.get_global`: `@f` is not a global
  call @g() : () -> ()
//~ invalid-ir at `call`: `@g` is not a function
  return
}

// -----

func.func @f(%n: index) {
  %j = affine.apply #missing(%n)
//~ invalid-ir at `#missing`: the alias `#missing` is not defined
  return
}

// -----

func.func private @f(!missing)
//~ invalid-ir at `!missing`: the alias `!missing` is not defined

// -----

"some.op"() {maps = [#missing]} : () -> ()
//~ invalid-ir at `[#missing]`: the alias `#missing` is not defined

// -----

"some.op"() : () -> () loc(#missing)
//~ invalid-ir at `loc(#missing)`: the alias `#missing` is not defined

// -----

func.func @f(%n: index) {
  %j = affine.apply #late(%n)
//~ invalid-ir at `#late`: the alias `#late` is defined only further down
  return
}
#late = affine_map<(d0) -> (d0)>

// -----

#twice = 1
#twice = 2
//~ invalid-ir at `#twice`: the alias `#twice` is already defined

// -----

!loop = memref<4x!loop>
//~ invalid-ir at `!loop`: the alias `!loop` is defined by itself

// -----

#set = affine_set<(d0) : (d0 >= 0)>
func.func @f(%n: index) {
  %j = affine.apply #set(%n)
//~ invalid-ir at `#set`: `#set` is not an affine map
  return
}
