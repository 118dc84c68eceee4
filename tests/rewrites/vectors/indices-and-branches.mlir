func.func @kernel(%A: memref<4x8xf32>, %B: memref<4x8xf64>, %flag: i1) {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %next = arith.addi %j, %c2 : index
      %v = memref.load %A[%i, %next] : memref<4x8xf32>
      %triple = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 3)>(%i, %j)
      %number = arith.index_cast %triple : index to i32
      %f = arith.sitofp %number : i32 to f32
      %r = affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) -> f32 {
        %e = math.fma %v, %f, %one : f32
        affine.yield %e : f32
      } else {
        affine.yield %one : f32
      }
      %s = arith.select %flag, %r, %v : f32
      %d = arith.extf %s : f32 to f64
      affine.store %d, %B[%i, %j] : memref<4x8xf64>
    }
  }
  return
}
// ===== steps: %i/%j vectorize=2
// Vectorize %j with 2 lanes (assumes %A and %B do not alias)
func.func @kernel(%A: memref<4x8xf32>, %B: memref<4x8xf64>, %flag: i1) {
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %one_vec = vector.broadcast %one : f32 to vector<2xf32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 step 2 {
      %next = arith.addi %j, %c2 : index
      %v = vector.load %A[%i, %next] : memref<4x8xf32>, vector<2xf32>
      %triple = affine.apply affine_map<(d0, d1) -> (d0 + d1 * 3)>(%i, %j)
      %triple_first = vector.broadcast %triple : index to vector<2xindex>
      %offsets = arith.constant dense<[0, 3]> : vector<2xindex>
      %triple_vec = arith.addi %triple_first, %offsets : vector<2xindex>
      %number = arith.index_cast %triple_vec : vector<2xindex> to vector<2xi32>
      %f = arith.sitofp %number : vector<2xi32> to vector<2xf32>
      %r = affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) -> vector<2xf32> {
        %e = math.fma %v, %f, %one_vec : vector<2xf32>
        affine.yield %e : vector<2xf32>
      } else {
        affine.yield %one_vec : vector<2xf32>
      }
      %s = arith.select %flag, %r, %v : vector<2xf32>
      %d = arith.extf %s : vector<2xf32> to vector<2xf64>
      affine.vector_store %d, %B[%i, %j] : memref<4x8xf64>, vector<2xf64>
    }
  }
  return
}
