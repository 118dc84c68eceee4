func.func @kernel(%A: memref<3x6xf32>, %x: f32) {
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = affine_map<() -> (6)>}> ({
  ^bb0(%j: index):
    %sum = "affine.for"(%x) <{lowerBoundMap = affine_map<() -> (1)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = affine_map<() -> (3)>}> ({
    ^bb0(%k: index, %s: f32):
      %v = "affine.load"(%A, %k, %j) <{map = affine_map<(d0, d1) -> (d0, d1)>}> : (memref<3x6xf32>, index, index) -> f32
      %t = "arith.addf"(%s, %v) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "affine.yield"(%t) : (f32) -> ()
    }) : (f32) -> f32
    "affine.store"(%sum, %A, %j) <{map = affine_map<(d0) -> (0, d0)>}> : (f32, memref<3x6xf32>, index) -> ()
    "affine.yield"() : () -> ()
  }) {hot} : () -> ()
  return
}
// ===== steps: %j vectorize=4
// Vectorize %j with 4 lanes
func.func @kernel(%A: memref<3x6xf32>, %x: f32) {
  %x_vec = vector.broadcast %x : f32 to vector<4xf32>
  affine.for %j = 0 to 4 step 4 {
    %sum = "affine.for"(%x_vec) <{lowerBoundMap = affine_map<() -> (1)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = affine_map<() -> (3)>}> ({
    ^bb0(%k: index, %s: vector<4xf32>):
      %v = "affine.vector_load"(%A, %k, %j) <{map = affine_map<(d0, d1) -> (d0, d1)>}> : (memref<3x6xf32>, index, index) -> vector<4xf32>
      %t = "arith.addf"(%s, %v) <{fastmath = #arith.fastmath<none>}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
      "affine.yield"(%t) : (vector<4xf32>) -> ()
    }) : (vector<4xf32>) -> vector<4xf32>
    "affine.vector_store"(%sum, %A, %j) <{map = affine_map<(d0) -> (0, d0)>}> : (vector<4xf32>, memref<3x6xf32>, index) -> ()
    "affine.yield"() : () -> ()
  } {hot}
  affine.for %j = 4 to 6 {
    %sum = "affine.for"(%x) <{lowerBoundMap = affine_map<() -> (1)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = affine_map<() -> (3)>}> ({
    ^bb0(%k: index, %s: f32):
      %v = "affine.load"(%A, %k, %j) <{map = affine_map<(d0, d1) -> (d0, d1)>}> : (memref<3x6xf32>, index, index) -> f32
      %t = "arith.addf"(%s, %v) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "affine.yield"(%t) : (f32) -> ()
    }) : (f32) -> f32
    "affine.store"(%sum, %A, %j) <{map = affine_map<(d0) -> (0, d0)>}> : (f32, memref<3x6xf32>, index) -> ()
    "affine.yield"() : () -> ()
  } {hot}
  return
}
