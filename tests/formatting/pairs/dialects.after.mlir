// RUN: mlir-opt %s -split-input-file | FileCheck %s
func.func @f(%a: !npu.tile< 4 ,  4 >,
    %b: f32) {
//      CHECK: npu.launch
// CHECK-NEXT:   npu.copy
// A remark on the checks stays with them.

  // TODO: fuse.
  %x = npu.launch  (%a ,%b)
    with "two  spaces,//" {
    npu.copy %a->%b {config = #npu.config<
   rows = 1,
 columns = 2>}
      apply_constraint "fits"(%a : !npu.tile) loc("a.cc":1:2)
  }
  // CHECK: linalg.reduce
  // CHECK:   linalg.yield
  %sum = linalg.reduce ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) dimensions = [0]
    (%in: f32, %init: f32) {
      linalg.yield %in : f32
    }
  return
}

// -----

func.func @g() {
  affine.for %i = 0 to 4 {
     %x=affine.load %a[%i
        affine.yield
    }
  affine.for %i = 0 to 4 {
  }
  return
}

// -----

func.func @unclosed( ) {
affine.for %i=0 to 4 {
return
}
