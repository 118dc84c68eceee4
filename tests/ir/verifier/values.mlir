func.func @f(%m: memref<8xf32>) {
  affine.store %v, %m[0] : memref<8xf32>
//~ invalid-ir at `%v`: `%v` is not defined
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = affine.load %m[0] : memref<8xf32>
  %v = affine.load %m[1] : memref<8xf32>
//~ invalid-ir at `%v`: `%v` is already defined
  return
}

// -----

func.func @f(%i: index) {
  affine.for %i = 0 to 8 {
//~ invalid-ir at `%i`: `%i` is already defined
    %one = arith.constant 1 : index
  }
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i] : memref<8xf32>
  }
  affine.store %v, %m[0] : memref<8xf32>
//~ invalid-ir at `%v`: `%v` is not defined
  return
}

// -----

func.func @f() {
  %b = arith.addi %a, %a : index
//~ invalid-ir at `%a`: `%a` is used before it is defined
//~ invalid-ir at `%a`: `%a` is used before it is defined
  %a = arith.constant 1 : index
  return
}

// -----

func.func @f(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^join
^left:
  %v = arith.constant 1 : i32
  cf.br ^join
^join:
  return %v : i32
//~ invalid-ir at `%v`: `%v` is not defined on every path that leads here
}

// -----

func.func @f() {
  %p:2 = "some.op"() : () -> (i32, i32)
  %s = arith.addi %p#0, %p#2 : i32
//~ invalid-ir at `%p#2`: `%p` has only 2 results
  return
}

// -----

func.func @f(%x: f32) {
  %a, %b = arith.negf %x : f32
//~ invalid-ir at `arith.negf`: this op has 1 result, but the line names 2
  return
}

// -----

func.func @f(%x: f32) {
  %y = arith.addf %x, %x : f64
//~ invalid-ir at `%x`: `%x` has type `f32`, but is used here as `f64`
//~ invalid-ir at `%x`: `%x` has type `f32`, but is used here as `f64`
  return
}

// -----

%outer = arith.constant 1 : i32
func.func @f() -> i32 {
  return %outer : i32
//~ invalid-ir at `%outer`: `%outer` is not defined
}
