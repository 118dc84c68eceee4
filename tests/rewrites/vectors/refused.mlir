// set: assume-distinct-arguments = false
func.func private @log(f32)
func.func @f(%A: memref<8x8xf32>, %B: memref<8x8xf32>, %S: memref<8xf32, strided<[2]>>, %M: memref<8xi1>, %I: memref<8xi32>, %V: memref<8xvector<2xf32>>, %x: f32, %n: index) {
  affine.for %column = 0 to 8 {
    %v = affine.load %A[%column, 0] : memref<8x8xf32>
  }
  affine.for %layout = 0 to 8 {
    affine.store %x, %S[%layout] : memref<8xf32, strided<[2]>>
  }
  affine.for %halves = 0 to 8 {
    %v = affine.load %A[0, %halves floordiv 2] : memref<8x8xf32>
  }
  affine.for %step = 0 to 8 step 2 {
    affine.store %x, %A[0, %step] : memref<8x8xf32>
  }
  affine.for %bits = 0 to 8 {
    %v = affine.load %M[%bits] : memref<8xi1>
  }
  affine.for %pairs = 0 to 8 {
    %v = affine.load %V[%pairs] : memref<8xvector<2xf32>>
  }
  affine.for %again = 0 to 4 {
    %v = affine.vector_load %A[0, %again] : memref<8x8xf32>, vector<2xf32>
  }
  affine.for %sum = 0 to 8 {
    %v = affine.load %A[1, %sum] : memref<8x8xf32>
    affine.store %v, %A[0, 0] : memref<8x8xf32>
  }
  affine.for %call = 0 to 8 {
    func.call @log(%x) : (f32) -> ()
  }
  affine.for %copy = 0 to 8 {
    memref.copy %A, %B : memref<8x8xf32> to memref<8x8xf32>
  }
  affine.for %divide = 0 to 8 {
    %v = affine.load %I[%divide] : memref<8xi32>
    %q = arith.divsi %v, %v : i32
  }
  affine.for %least = 0 to 8 {
    %m = affine.min affine_map<(d0) -> (d0, 3)>(%least)
  }
  affine.for %complex = 0 to 8 {
    %v = affine.load %A[0, %complex] : memref<8x8xf32>
    %c = complex.create %v, %v : complex<f32>
  }
  affine.for %triangle = 0 to 8 {
    affine.for %k = 0 to affine_map<(d0) -> (d0)>(%triangle) {
      affine.store %x, %A[%k, %triangle] : memref<8x8xf32>
    }
  }
  affine.for %guard = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%guard) {
      affine.store %x, %A[0, %guard] : memref<8x8xf32>
    }
  }
  affine.for %reduce = 0 to 8 {
    %r = affine.parallel (%k) = (0) to (8) reduce ("addf") -> f32 {
      %v = affine.load %A[%k, %reduce] : memref<8x8xf32>
      affine.yield %v : f32
    }
  }
  affine.for %still = 0 to 8 {
    affine.store %x, %A[0, 0] : memref<8x8xf32>
  }
  affine.parallel (%two, %j) = (0, 0) to (8, 8) {
    affine.store %x, %A[%j, %two] : memref<8x8xf32>
  }
  affine.for %square = 0 to affine_map<()[s0] -> (s0 * s0)>()[%n] {
    affine.store %x, %A[0, %square] : memref<8x8xf32>
  }
  affine.for %overlap = 0 to 8 {
    %v = affine.load %A[0, %overlap] : memref<8x8xf32>
    affine.store %v, %B[0, %overlap] : memref<8x8xf32>
  }
  return
}
// ===== steps: %column vectorize=4
// refused: the affine.load at line 5 does not go to the next cell in memory from one %column to the next; vectorize another loop, or pack its buffer first
// ===== steps: %layout vectorize=4
// refused: the affine.store at line 8 does not go to the next cell in memory from one %layout to the next; vectorize another loop
// ===== steps: %halves vectorize=4
// refused: the affine.load at line 11 does not go to the next cell in memory from one %halves to the next; vectorize another loop, or pack its buffer first
// ===== steps: %step vectorize=4
// refused: the affine.for at line 13 has a step other than 1, so its cells are not neighbours
// ===== steps: %bits vectorize=4
// refused: the affine.load at line 17 moves i1, and lanes have 8, 16, 32 or 64 bits
// ===== steps: %pairs vectorize=4
// refused: the affine.load at line 20 moves vector<2xf32>, and lanes have 8, 16, 32 or 64 bits
// ===== steps: %again vectorize=4
// refused: the affine.vector_load at line 23 moves a vector already
// ===== steps: %sum vectorize=4
// refused: all lanes of the affine.store at line 27 would write one cell, as a reduction does; vectorize a loop that moves its last subscript
// ===== steps: %call vectorize=4
// refused: the func.call @log at line 30 may not return, so the iterations have to run one by one
// ===== steps: %copy vectorize=4
// refused: the memref.copy at line 33 has effects that the lanes of a vector cannot share
// ===== steps: %divide vectorize=4
// refused: the arith.divsi at line 37 may trap, which a vector op need not do in the same way
// ===== steps: %least vectorize=4
// refused: the affine.min at line 40 differs from lane to lane, and has no form for vectors
// ===== steps: %complex vectorize=4
// refused: the complex.create at line 44 differs from lane to lane, and has no form for vectors
// ===== steps: %triangle vectorize=4
// refused: the bounds of the affine.for at line 47 would differ from lane to lane
// ===== steps: %guard vectorize=4
// refused: the condition of the affine.if at line 52 would differ from lane to lane
// ===== steps: %reduce vectorize=4
// refused: the affine.parallel at line 57 reduces values that differ from lane to lane
// ===== steps: %still vectorize=4
// refused: no load or store in the affine.for at line 62 moves with %still
// ===== steps: %two vectorize=4
// refused: the affine.parallel at line 65 has several variables, and a vector goes along one
// ===== steps: %square vectorize=4
// refused: the bounds of the affine.for at line 68 are not affine
// ===== steps: %overlap vectorize=4
// refused: could not be proven legal: the load at line 72 might run before the store at line 73, and %B and %A may alias
