func.func @transfers(%A: memref<6x7xf32>, %B: memref<6x7xf32>, %n: index, %pad: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %past_the_end = vector.transfer_read %A[%c1, %n], %pad : memref<6x7xf32>, vector<4xf32>
  vector.transfer_write %past_the_end, %B[%c0, %c0] {in_bounds = [true]} : vector<4xf32>, memref<6x7xf32>
  %column = vector.transfer_read %A[%c3, %c2], %pad {permutation_map = affine_map<(i, j) -> (i)>} : memref<6x7xf32>, vector<4xf32>
  vector.transfer_write %column, %B[%c0, %n] : vector<4xf32>, memref<6x7xf32>
  %mask = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %turned = vector.transfer_read %A[%c1, %c1], %pad, %mask {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<6x7xf32>, vector<3x2xf32>
  vector.transfer_write %turned, %B[%c1, %c0] : vector<3x2xf32>, memref<6x7xf32>
  %repeated = vector.transfer_read %A[%c2, %c2], %pad {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (0, j)>} : memref<6x7xf32>, vector<2x3xf32>
  vector.transfer_write %repeated, %B[%c2, %c3], %mask : vector<2x3xf32>, memref<6x7xf32>
  %few = vector.constant_mask [3] : vector<4xi1>
  %masked = vector.mask %few { vector.transfer_read %A[%n, %c0], %pad : memref<6x7xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.transfer_write %masked, %B[%n, %c0] : vector<4xf32>, memref<6x7xf32>
  return
}
func.func @masked_accesses(%A: memref<9xi32>, %B: memref<9xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %mask = vector.constant_mask [3] : vector<4xi1>
  %others = arith.constant dense<[7, 8, 9, 10]> : vector<4xi32>
  %tail = vector.maskedload %A[%c6], %mask, %others : memref<9xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.store %tail, %B[%c0] : memref<9xi32>, vector<4xi32>
  %lanes = vector.step : vector<4xindex>
  %even = arith.addi %lanes, %lanes : vector<4xindex>
  %gathered = vector.gather %A[%c0][%even], %mask, %others : memref<9xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %B[%n], %mask, %gathered : memref<9xi32>, vector<4xi1>, vector<4xi32>
  vector.scatter %A[%c0][%even], %mask, %tail : memref<9xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32>
  return
}
func.func @rearrangements(%A: memref<8xi32>, %B: memref<6x8xi32>, %n: index) -> (i32, i32) {
  %c2 = arith.constant 2 : index
  %all = affine.vector_load %A[0] : memref<8xi32>, vector<8xi32>
  %grid = vector.shape_cast %all : vector<8xi32> to vector<2x4xi32>
  %turned = vector.transpose %grid, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %flat = vector.shape_cast %turned : vector<4x2xi32> to vector<8xi32>
  affine.vector_store %flat, %B[0, 0] : memref<6x8xi32>, vector<8xi32>
  %row = vector.extract %grid[1] : vector<4xi32> from vector<2x4xi32>
  %lane = vector.extract %all[%n] : i32 from vector<8xi32>
  %changed = vector.insert %lane, %row[%c2] : i32 into vector<4xi32>
  %rows = vector.broadcast %changed : vector<4xi32> to vector<2x4xi32>
  %corner = vector.extract_strided_slice %grid {offsets = [0, 1], sizes = [1, 2], strides = [1, 1]} : vector<2x4xi32> to vector<1x2xi32>
  %patched = vector.insert_strided_slice %corner, %rows {offsets = [1, 2], strides = [1, 1]} : vector<1x2xi32> into vector<2x4xi32>
  %twice = vector.insert %lane, %patched[0, 3] : i32 into vector<2x4xi32>
  %second = vector.shape_cast %twice : vector<2x4xi32> to vector<8xi32>
  affine.vector_store %second, %B[1, 0] : memref<6x8xi32>, vector<8xi32>
  %mixed = vector.shuffle %all, %row [9, 0, 11, 7, 7, 2, 8, 1] : vector<8xi32>, vector<4xi32>
  affine.vector_store %mixed, %B[2, 0] : memref<6x8xi32>, vector<8xi32>
  %even, %odd = vector.deinterleave %all : vector<8xi32> -> vector<4xi32>
  %woven = vector.interleave %odd, %even : vector<4xi32> -> vector<8xi32>
  affine.vector_store %woven, %B[3, 0] : memref<6x8xi32>, vector<8xi32>
  %parts:4 = vector.to_elements %odd : vector<4xi32>
  %built = vector.from_elements %parts#3, %lane, %parts#0, %parts#0 : vector<4xi32>
  %less = arith.cmpi slt, %built, %even : vector<4xi32>
  %least = arith.select %less, %built, %even : vector<4xi1>, vector<4xi32>
  affine.vector_store %least, %B[4, 6] : memref<6x8xi32>, vector<4xi32>
  return %lane, %parts#1 : i32, i32
}
func.func @reductions(%A: memref<8xf32>, %I: memref<4xi32>, %B: memref<4x4xf32>, %x: f32) -> (f32, f32, f32, i32, f32) {
  %all = affine.vector_load %A[0] : memref<8xf32>, vector<8xf32>
  %sum = vector.reduction <add>, %all : vector<8xf32> into f32
  %product = vector.reduction <mul>, %all, %x : vector<8xf32> into f32
  %most = vector.reduction <maximumf>, %all : vector<8xf32> into f32
  %integers = affine.vector_load %I[0] : memref<4xi32>, vector<4xi32>
  %least = vector.reduction <minui>, %integers : vector<4xi32> into i32
  %grid = vector.shape_cast %all : vector<8xf32> to vector<2x4xf32>
  %start = vector.broadcast %x : f32 to vector<4xf32>
  %columns = vector.multi_reduction <add>, %grid, %start [0] : vector<2x4xf32> to vector<4xf32>
  %fused = vector.fma %columns, %columns, %start : vector<4xf32>
  %outer = vector.outerproduct %columns, %fused : vector<4xf32>, vector<4xf32>
  %row = vector.extract %outer[2] : vector<4xf32> from vector<4x4xf32>
  affine.vector_store %row, %B[1, 0] : memref<4x4xf32>, vector<4xf32>
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %columns, %fused, %x : vector<4xf32>, vector<4xf32> into f32
  return %sum, %product, %most, %least, %dot : f32, f32, f32, i32, f32
}
func.func @rows_of_a_vector(%A: memref<2x3xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %A[%c0, %c0], %pad : memref<2x3xf32>, vector<2x3xf32>
  %whole = memref.alloca() : memref<vector<2x3xf32>>
  memref.store %v, %whole[] : memref<vector<2x3xf32>>
  %rows = vector.type_cast %whole : memref<vector<2x3xf32>> to memref<2xvector<3xf32>>
  %row = memref.load %rows[%c1] : memref<2xvector<3xf32>>
  %r = vector.extract %row[2] : f32 from vector<3xf32>
  return %r : f32
}
