func.func @f() {
  %m = memref.alloc() : memref<?xf32>
//~ invalid-ir at `memref.alloc`: the type has 1 dynamic size, but the op gives 0
  return
}

// -----

func.func @f() {
  %m = memref.alloc() : memref<8xf32, affine_map<(d0)[s0] -> (d0 + s0)>>
//~ invalid-ir at `memref.alloc`: the layout takes 1 symbol, but the op gives 0
  return
}

// -----

func.func @f() {
  %m = memref.alloc() : memref<8xf32, affine_map<(d0, d1) -> (d1, d0)>>
//~ invalid-ir at `memref<8xf32, affine_map<(d0, d1) -> (d1, d0)>>`: the layout is for rank 2, but the memref has rank 1
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %c = memref.cast %m : memref<8xf32> to memref<4xf32>
//~ invalid-ir at `memref.cast`: `memref<8xf32>` and `memref<4xf32>` differ in shape or element type
  %d = memref.cast %m : memref<8xf32> to memref<8xf32, 1>
//~ invalid-ir at `memref.cast`: a cast cannot change the memory space: use `memref.memory_space_cast`
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %s = memref.subview %m[2] [4] [1] : memref<8xf32> to memref<4xf32>
//~ invalid-ir at `memref.subview`: the layout of this window is `strided<[1], offset: 2>`
  %t = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<5xf32>
//~ invalid-ir at `memref.subview`: the result must have the shape `4`, or that without some of its 1s
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %e = memref.collapse_shape %m [] : memref<1xf32> into memref<f32>
//~ invalid-ir at `%m`: `%m` has type `memref<8xf32>`, but is used here as `memref<1xf32>`
  return
}

// -----

func.func @f(%k: i32) {
  %a = arith.addf %k, %k : i32
//~ invalid-ir at `arith.addf`: `arith.addf` takes floats, not `i32`
  %b = arith.extsi %k : i32 to i16
//~ invalid-ir at `arith.extsi`: `arith.extsi` widens, but `i16` is not wider than `i32`
  %c = arith.index_cast %k : i32 to i64
//~ invalid-ir at `arith.index_cast`: exactly one side of an `index_cast` must be `index`
  return
}

// -----

func.func @f(%n: index) {
  %x = arith.sitofp %n : index to f32
//~ invalid-ir at `arith.sitofp`: `arith.sitofp` does not work on `index`: use `arith.index_cast`
  return
}

// -----

func.func @f() {
  %a = arith.constant 1 : f32
//~ invalid-ir at `1`: `1` is not of type `f32`: write `1.0`
  %b = arith.constant 256 : i8
//~ invalid-ir at `256`: `256` does not fit in `i8`
  %c = arith.constant dense<[1, 2]> : vector<3xi32>
//~ invalid-ir at `dense<[1, 2]>`: `vector<3xi32>` has 3 elements, not 2
  return
}

// -----

func.func @f(%x: f32, %y: f64) {
  %z = "arith.addf"(%x, %y) : (f32, f64) -> f32
//~ invalid-ir at `"arith.addf"`: the operands and the result of `arith.addf` have one type
  return
}

// -----

func.func @f(%A: memref<64xf32>, %n: index) {
  %a = memref.reinterpret_cast %A to offset: [%n], sizes: [4], strides: [1] : memref<64xf32> to memref<4xf32>
//~ invalid-ir at `memref.reinterpret_cast`: the offset is not that of `memref<4xf32>`
  %b = memref.reinterpret_cast %A to offset: [0], sizes: [%n], strides: [1] : memref<64xf32> to memref<4xf32>
//~ invalid-ir at `memref.reinterpret_cast`: the sizes are not those of `memref<4xf32>`
  %c = memref.reinterpret_cast %A to offset: [0], sizes: [4], strides: [2] : memref<64xf32> to memref<4xf32>
//~ invalid-ir at `memref.reinterpret_cast`: the strides are not those of `memref<4xf32>`
  %d = memref.reinterpret_cast %A to offset: [2], sizes: [4], strides: [3] : memref<64xf32> to memref<?xf32, strided<[?], offset: ?>>
  return
}

// -----

func.func @f(%A: memref<8x8xf32>, %D: memref<?x?xf32>, %n: index) {
  %a = memref.subview %A[%n, 0] [2, 2] [1, 1] : memref<8x8xf32> to memref<2x2xf32, strided<[8, 1]>>
//~ invalid-ir at `memref.subview`: the layout of this window is `strided<[8, 1], offset: ?>`
  %b = memref.subview %D[0, 1] [2, 2] [1, 1] : memref<?x?xf32> to memref<2x2xf32, strided<[?, 1], offset: 1>>
  return
}
