// Loops without a body.
func.func @kernel() {
  affine.for %i = 0 to 4 {}
  affine.for %j = 0 to 4 {
  }
  return
}
// ===== line 3: Fuse
// refactor.rewrite: Fuse with the loop at line 4 (no reuse), at depth 1: one loop instead of two
// Loops without a body.
func.func @kernel() {
  affine.for %j = 0 to 4 {
  }
  return
}
