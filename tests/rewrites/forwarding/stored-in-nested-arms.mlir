func.func @kernel(%a: memref<8xi32>, %x: i32, %y: i32) {
  %t = memref.alloca() : memref<i32>
  affine.for %i = 0 to 8 {
    scf.index_switch %i  // which one
    case 2 {
      affine.store %x, %t[] : memref<i32>
      scf.yield
    }
    default {
      %r = affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%i) -> i32 {
        affine.store %y, %t[] : memref<i32>
        affine.yield %x : i32
      } else {
        %v = affine.load %a[%i] : memref<8xi32>
        affine.store %v, %t[] : memref<i32>  // the old value
        affine.yield %y : i32
      }
      affine.store %r, %a[0] : memref<8xi32>
    }
    %v = affine.load %t[] : memref<i32>
    affine.store %v, %a[%i] : memref<8xi32>
  }
  return
}
// ===== line 20: Yield
// quickfix, preferred: Yield the stored value from the scf.index_switch and remove this load
func.func @kernel(%a: memref<8xi32>, %x: i32, %y: i32) {
  %t = memref.alloca() : memref<i32>
  affine.for %i = 0 to 8 {
    %v_1 = scf.index_switch %i -> i32  // which one
    case 2 {
      affine.store %x, %t[] : memref<i32>
      scf.yield %x : i32
    }
    default {
      %r, %v_2 = affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%i) -> (i32, i32) {
        affine.store %y, %t[] : memref<i32>
        affine.yield %x, %y : i32, i32
      } else {
        %v = affine.load %a[%i] : memref<8xi32>
        affine.store %v, %t[] : memref<i32>  // the old value
        affine.yield %y, %v : i32, i32
      }
      affine.store %r, %a[0] : memref<8xi32>
      scf.yield %v_2 : i32
    }
    affine.store %v_1, %a[%i] : memref<8xi32>
  }
  return
}
// ===== fix: forward
func.func @kernel(%a: memref<8xi32>, %x: i32, %y: i32) {
  affine.for %i = 0 to 8 {
    %v_1 = scf.index_switch %i -> i32  // which one
    case 2 {
      scf.yield %x : i32
    }
    default {
      %r, %v_2 = affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%i) -> (i32, i32) {
        affine.yield %x, %y : i32, i32
      } else {
        %v = affine.load %a[%i] : memref<8xi32>
        // the old value
        affine.yield %y, %v : i32, i32
      }
      affine.store %r, %a[0] : memref<8xi32>
      scf.yield %v_2 : i32
    }
    affine.store %v_1, %a[%i] : memref<8xi32>
  }
  return
}
