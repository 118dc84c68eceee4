func.func @scale(%a: memref<4xi32>, %x: i32, %y: i32, %if: i1) {
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<4xi32>
  }
  return
}
// -----
func.func @scale(%a: memref<4xi32>, %x: i32, %y: i32, %if: i1) {
  cf.br ^inlined(%x, %y : i32, i32)
^done:
  return
^inlined(%used: i32, %unused: i32):
  affine.for %i = 0 to 4 {
    affine.store %used, %a[%i] : memref<4xi32>
  }
  cf.br ^done
}
// ^ equivalent: proven for all inputs
// -----
// replace: (%x, %y : => (%y, %x :
// ^ different: with (%x = 1, %y = 0), %a[0] ends as 0, not 1
//   now, it holds the value stored at line 7 for %i = 0
//   before, it holds the value stored at line 3 for %i = 0
// -----
// replace: cf.br ^done => cf.cond_br %if, ^done, ^again ^again: cf.cond_br %if, ^inlined(%x, %y : i32, i32), ^done
// ^ unknown: cf.cond_br at line 9 starts a loop that does not leave from there alone
//   no run shows a difference
// -----
// replace: cf.br ^done => cf.cond_br %if, ^done, ^done
// ^ equivalent: proven for all inputs
// -----
// replace: cf.br ^done => "npu.jump"()[^done] : () -> ()
// ^ unknown: npu.jump at line 9 branches in a way that is not modelled
//   runs cannot settle it: npu.jump at line 9 is not modelled
