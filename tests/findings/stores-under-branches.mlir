// Whichever arm runs overwrites the first store.
func.func @both(%a: memref<8xf32>, %c: i1, %x: f32, %y: f32) {
  affine.store %x, %a[0] : memref<8xf32>
  // ^ dead-store: %a[0] is overwritten at line 4 before anything reads it
  scf.if %c {
    affine.store %y, %a[0] : memref<8xf32>
  } else {
    affine.for %i = 0 to 8 {
      affine.store %x, %a[%i] : memref<8xf32>
    }
  }
  return
}
// Here an arm reads it first.
func.func @read_first(%a: memref<8xf32>, %c: i1, %x: f32, %k: index) {
  affine.store %x, %a[0] : memref<8xf32>
  scf.if %c {
    %v = memref.load %a[%k] : memref<8xf32>
    affine.store %v, %a[0] : memref<8xf32>
  } else {
    affine.store %x, %a[0] : memref<8xf32>
  }
  return
}
// And here a nested arm leaves it.
func.func @nested(%a: memref<8xf32>, %c: i1, %d: i1, %x: f32, %y: f32) {
  affine.store %x, %a[0] : memref<8xf32>
  scf.if %c {
    affine.store %y, %a[0] : memref<8xf32>
  } else {
    scf.if %d {
      affine.store %y, %a[0] : memref<8xf32>
    }
  }
  return
}
// Stores in the arms are not overwritten by the branch that holds them.
func.func @each_iteration(%a: memref<8xf32>, %flags: memref<8xi1>, %x: f32, %y: f32) {
  affine.for %i = 0 to 8 {
    %c = affine.load %flags[%i] : memref<8xi1>
    scf.if %c {
      affine.store %x, %a[0] : memref<8xf32>
    } else {
      affine.store %y, %a[0] : memref<8xf32>
    }
  }
  return
}
