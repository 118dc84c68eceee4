// As one vector, the four bytes of the splat are read as four bits of the first.
// set: assume-distinct-arguments = true
memref.global "private" constant @set : memref<4xi1> = dense<true>
func.func @f() -> vector<4xi1> {
  %g = memref.get_global @set : memref<4xi1>
  %whole = vector.type_cast %g : memref<4xi1> to memref<vector<4xi1>>
  %v = affine.load %whole[] : memref<vector<4xi1>>
  return %v : vector<4xi1>
}
// ===== fix: forward
// unchanged
