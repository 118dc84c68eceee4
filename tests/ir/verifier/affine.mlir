func.func @f(%m: memref<8xf32>) {
  %v = affine.load %m[0, 0] : memref<8xf32>
//~ invalid-ir at `affine.load`: `%m` has rank 1, but gets 2 subscripts
  return
}

// -----

func.func @f(%m: memref<8xf32>, %x: f64) {
  affine.store %x, %m[0] : memref<8xf32>
//~ invalid-ir at `%x`: `%x` has type `f64`, but is used here as `f32`
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xi32>
//~ invalid-ir at `affine.vector_load`: `%m` holds `f32`, not `i32`
  return
}

// -----

func.func @f(%m: memref<8xf32>, %k: i32) {
  %v = affine.load %m[%k] : memref<8xf32>
//~ invalid-ir at `%k`: `%k` has type `i32`, but is used here as `index`
  return
}

// -----

func.func @f(%n: index) {
  %j = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%n)
//~ invalid-ir at `affine.apply`: the map takes 2 operands, but gets 1
  %k = affine.apply affine_map<(d0) -> (d0, d0)>(%n)
//~ invalid-ir at `affine.apply`: the map must have one result, not 2
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %m[%i * %i] : memref<8xf32>
//~ syntax-error at `%i * %i`: `%i * %i` is not affine: `*` needs a constant or a symbol on its right
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %i {
//~ invalid-ir at `%i`: `%i` cannot be a symbol: it changes inside a loop; pass it as a dim of a map
      "some.op"() : () -> ()
    }
  }
  return
}

// -----

func.func @f(%m: memref<8xf32>, %at: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %k = affine.load %at[%i] : memref<8xindex>
    %v = affine.load %m[%k] : memref<8xf32>
//~ invalid-ir at `%k`: `%k` cannot be a dim: it is not an affine function of affine loops' variables and of symbols
  }
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %k = arith.addi %i, %i : index
    %v = affine.load %m[%k] : memref<8xf32>
//~ invalid-ir at `%k`: `%k` cannot be a dim: it comes from `arith.addi`; compute it with `affine.apply`
  }
  return
}

// -----

func.func @f(%n: index) {
  affine.for %i = 0 to affine_map<()[s0] -> (s0, 8)>()[%n] {
//~ syntax-error at `affine_map<()[s0] -> (s0, 8)>()[%n]`: a bound with several results needs `min`
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 8 step -1 {
//~ invalid-ir at `affine.for`: the step must be positive
  }
  return
}

// -----

func.func @f() {
  affine.parallel (%i, %j) = (0, 0) to (8) {
//~ invalid-ir at `affine.parallel`: each induction variable needs one lower bound, upper bound and step
  }
  return
}

// -----

func.func @f(%x: i32) {
  %s = affine.parallel (%i) = (0) to (8) reduce ("addf") -> i32 {
//~ invalid-ir at `"addf"`: `"addf"` does not reduce `i32`
    affine.yield %x : i32
  }
  return
}

// -----

func.func @f(%n: index) {
  %a, %b = affine.delinearize_index %n into (2, 3, 4) : index, index
//~ invalid-ir at `affine.delinearize_index`: a basis of 3 does not fit 2 indices
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  affine.prefetch %m[0], read, locality<7>, data : memref<8xf32>
//~ syntax-error at `locality<7>`: expected `locality<0>` to `locality<3>`
  return
}

// -----
func.func @f(%m: memref<8xf32>, %word: i32) {
  affine.for %i = 0 to 8 {
    %k = arith.index_cast %word : i32 to index
    %v = affine.load %m[symbol(%k)] : memref<8xf32>
//~ invalid-ir at `%k`: `%k` cannot be a symbol: a cast to `index` gives one only at the top of a function; move it there
  }
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = affine.vector_load %m[0] : memref<8xf32>, vector<f32>
//~ invalid-ir at `affine.vector_load`: `affine.vector_load` cannot move a vector of rank 0
  return
}

// -----

func.func @f(%m: memref<8xf32>, %n: index) {
  %v = affine.load %m[%n mod 9223372036854775808] : memref<8xf32>
//~ syntax-error at `%n mod 9223372036854775808`: the constant 9223372036854775808 is too large for an index
  return
}
