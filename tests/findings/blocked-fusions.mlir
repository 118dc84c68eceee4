func.func @unknown_op(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
  // ^ fusion-blocked: fusion with the loop at line 2 could not be proven legal: once fused, test.print at line 9 might run before the store at line 5, and the effects of test.print at line 9 are not known; if it has none, list it under pure-ops
    %v = affine.load %b[%j] : memref<8xi32>
    "test.print"(%v) : (i32) -> ()
  }
  return
}
func.func @gather(%a: memref<8xi32>, %b: memref<8xi32>, %where: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
  // ^ fusion-blocked: fusion with the loop at line 14 could not be proven legal: once fused, the load at line 21 might run before the store at line 17, and the subscript of %a[%k] depends on data
    %k = affine.load %where[%j] : memref<8xindex>
    %v = memref.load %a[%k] : memref<8xi32>
    affine.store %v, %b[%j] : memref<8xi32>
  }
  return
}
func.func @semi_affine(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
  // ^ fusion-blocked: fusion with the loop at line 27 could not be proven legal: once fused, the load at line 33 might run before the store at line 30, and the subscript of %a[%j mod %n] is not affine
    %x = affine.load %a[%j mod symbol(%n)] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
func.func @pinned(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  %last = affine.load %a[7] : memref<8xi32>
  affine.for %j = 0 to 8 {
  // ^ fusion-blocked: cannot fuse with the loop at line 40: affine.load at line 45 has to stay between them: it reads %a after the first loop writes %a, and defines %last, which the second loop uses
    %v = affine.load %a[%j] : memref<8xi32>
    %d = arith.subi %v, %last : i32
    affine.store %d, %b[%j] : memref<8xi32>
  }
  return
}
func.func @reversed(%a: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
  // ^ fusion-blocked: cannot fuse with the loop at line 55: once fused, the second loop's iteration %j = 0 would overwrite %a[0] (line 63) before the first loop's iteration %i = 0 reads it (line 56)
    %x = affine.load %t[7 - %j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
  }
  return
}
