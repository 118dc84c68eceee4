// `0x0` is false.
// set: assume-distinct-arguments = true
memref.global "private" constant @mask : memref<2xi1> = dense<[0x0, 0x1]>
func.func @kernel() -> i1 {
  %g = memref.get_global @mask : memref<2xi1>
  %v = affine.load %g[0] : memref<2xi1>
  return %v : i1
}
// ===== fix: forward
// `0x0` is false.
// set: assume-distinct-arguments = true
memref.global "private" constant @mask : memref<2xi1> = dense<[0x0, 0x1]>
func.func @kernel() -> i1 {
  %v = arith.constant false
  return %v : i1
}
