// Right: no error: a pure op of symbols gives a symbol.
func.func @f(%m: memref<?xf32>, %n: index) {
 affine.for %i = 0 to 4 {
 %s = affine.if affine_set<()[s0] : (s0 >= 0)>()[%n] -> index {
 affine.yield %n : index
 } else {
 affine.yield %n : index
 }
 %v = affine.load %m[symbol(%s)] : memref<?xf32>
 }
 return
}
