// The guard that tests the condition takes the location of the branch.
func.func @kernel(%A: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %i loc("k.c":1:6) = 0 to 8 {
    affine.if affine_set<(d0)[s0] : (s0 - 2 >= 0)>(%i)[%n] {
      affine.for %j loc("k.c":3:6) = 0 to 8 {
        affine.store %x, %A[%i, %j] : memref<8x8xi32> loc("k.c":4:1)
      } loc("k.c":3:1)
    } loc("k.c":2:1)
  } loc("k.c":1:1)
  return
}
// ===== steps: 3 interchange
// Interchange %i and %j
// The guard that tests the condition takes the location of the branch.
func.func @kernel(%A: memref<8x8xi32>, %x: i32, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%n] {
    affine.for %j loc("k.c":3:6) = 0 to 8 {
      affine.for %i loc("k.c":1:6) = 0 to 8 {
        affine.store %x, %A[%i, %j] : memref<8x8xi32> loc("k.c":4:1)
      } loc("k.c":1:1)
    } loc("k.c":3:1)
  } loc("k.c":2:1)
  return
}
// ===== steps: 3 skew=1
// Skew %j by 1 × %i
// The guard that tests the condition takes the location of the branch.
func.func @kernel(%A: memref<8x8xi32>, %x: i32, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%n] {
    affine.for %i loc("k.c":1:6) = 0 to 8 {
      affine.for %j_skewed loc("k.c":3:6) = affine_map<(d0) -> (d0)>(%i) to affine_map<(d0) -> (d0 + 8)>(%i) {
        affine.store %x, %A[%i, %j_skewed - %i] : memref<8x8xi32> loc("k.c":4:1)
      } loc("k.c":3:1)
    } loc("k.c":1:1)
  } loc("k.c":2:1)
  return
}
