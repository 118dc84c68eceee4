// VERDICT: scale cse unknown
// -----// IR Dump Before CSE (cse) //----- //
#loc3 = <stdin>:2:18
#loc6 = <stdin>:4:14
module {
  memref.global "private" constant @w : memref<2xf32> = dense<[2.000000e+00, 3.000000e+00]> <stdin>:1:1
  func.func @scale(%arg0: memref<4xf32> <stdin>:2:18) {
    %0 = memref.get_global @w : memref<2xf32> <stdin>:3:8
    affine.for %arg1 <stdin>:4:14 = 0 to 4 {
      %1 = affine.load %0[1] : memref<2xf32> <stdin>:5:10
      %2 = affine.load %arg0[%arg1] : memref<4xf32> <stdin>:6:10
      %3 = arith.mulf %2, %1 : f32 <stdin>:7:10
      affine.store %3, %arg0[%arg1] : memref<4xf32> <stdin>:8:5
    } <stdin>:4:3
    return <stdin>:10:3
  } <stdin>:2:1
} <stdin>:0:0
#loc = <stdin>:0:0
#loc1 = <stdin>:1:1
#loc2 = <stdin>:2:1
#loc4 = <stdin>:3:8
#loc5 = <stdin>:4:3
#loc7 = <stdin>:5:10
#loc8 = <stdin>:6:10
#loc9 = <stdin>:7:10
#loc10 = <stdin>:8:5
#loc11 = <stdin>:10:3


// -----// IR Dump After CSE (cse) //----- //
#loc3 = <stdin>:2:18
#loc6 = <stdin>:4:14
module {
  memref.global "private" constant @w : memref<2xf32> = dense<[2.000000e+00, 3.000000e+00]> <stdin>:1:1
  func.func @scale(%arg0: memref<4xf32> <stdin>:2:18) {
    %0 = memref.get_global @w : memref<2xf32> <stdin>:3:8
    affine.for %arg1 <stdin>:4:14 = 0 to 4 {
      %1 = affine.load %0[1] : memref<2xf32> <stdin>:5:10
      %2 = affine.load %arg0[%arg1] : memref<4xf32> <stdin>:6:10
      %3 = arith.mulf %2, %1 : f32 <stdin>:7:10
      affine.store %3, %arg0[%arg1] : memref<4xf32> <stdin>:8:5
    } <stdin>:4:3
    return <stdin>:10:3
  } <stdin>:2:1
} <stdin>:0:0
#loc = <stdin>:0:0
#loc1 = <stdin>:1:1
#loc2 = <stdin>:2:1
#loc4 = <stdin>:3:8
#loc5 = <stdin>:4:3
#loc7 = <stdin>:5:10
#loc8 = <stdin>:6:10
#loc9 = <stdin>:7:10
#loc10 = <stdin>:8:5
#loc11 = <stdin>:10:3


