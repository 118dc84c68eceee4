func.func @f(%a: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %outer = affine.load %a[%i] : memref<8xi32>
    affine.for %j = 0 to 8 {
      %other = affine.load %a[%j] : memref<8xi32>
      affine.if affine_set<(d0, d1) : (d0 - 2 * d1 == 0)>(%i, %j) {
        %same = affine.load %a[%j * 2] : memref<8xi32>
        // ^ redundant-load: %a[%j * 2] was already loaded as %outer at line 3, and has not changed
      }
    }
  }
  return
}
