// The braces of a type or of an encoding are no region.
func.func @f(%a: tensor<4xf32, {k = 1}>, %c: i1) -> tensor<4xf32, {k = 1}> {
  %0 = "npu.a"(%a) : (tensor<4xf32, {k = 1}>) -> !npu.s<a, ({b = 1})>
  %1 = "npu.b"() ({
    "npu.end"() : () -> ()
  }, // the second region
  {
    "npu.end"() : () -> ()
  }) : () -> tensor<4xf32, {k = 1}>
  %2 = affine.for %i = 0 to 4 iter_args(%t = %a) -> (tensor<4xf32, {k = 1}>) {
    affine.yield %t : tensor<4xf32, {k = 1}>
  }
  %3 = scf.if %c -> tensor<4xf32, {k = 1}> {
    scf.yield %1 : tensor<4xf32, {k = 1}>
  } else {
    scf.yield %2 : tensor<4xf32, {k = 1}>
  }
  return %3 : tensor<4xf32, {k = 1}>
}
func.func private @g() -> !npu.s<a {b}>
