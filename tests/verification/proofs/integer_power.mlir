func.func @square(%A: memref<8xf32>, %n: i32) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%A : memref<8xf32>) {
  ^bb0(%x: f32):
    %y = math.fpowi %x, %n : f32, i32
    linalg.yield %y : f32
  }
  return
}
// -----
func.func @square(%A: memref<8xf32>, %n: i32) {
  %c0 = arith.constant 0 : index
  %x = vector.load %A[%c0] : memref<8xf32>, vector<8xf32>
  %m = arith.addi %n, %n : i32
  %e = vector.broadcast %n : i32 to vector<8xi32>
  %y = math.fpowi %x, %e : vector<8xf32>, vector<8xi32>
  vector.store %y, %A[%c0] : memref<8xf32>, vector<8xf32>
  return
}
// ^ equivalent
// -----
// replace: vector.broadcast %n => vector.broadcast %m
// ^ different
