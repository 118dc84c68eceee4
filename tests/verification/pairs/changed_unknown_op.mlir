func.func @send(%a: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  "npu.send"(%a) {port = 1} : (memref<4xi32>) -> ()
  "npu.wait"() : () -> ()
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}
// -----
// replace: addi %x, %y => addi %y, %x
// ^ equivalent: proven for all inputs
// -----
// replace: port = 1 => port = 2
// ^ unknown: npu.send at line 2 is not modelled, and the other version has no such op in its place
//   runs cannot settle it: npu.send at line 2 of the first version is not modelled
// -----
// replace: "npu.wait"() : () -> () => // gone
// ^ unknown: before, npu.wait at line 3 is not modelled, and the other version has no such op in its place
//   runs cannot settle it: npu.send at line 2 of the first version is not modelled
// -----
// replace: port = 1 => port = 2
// replace: addi => subi
// ^ different: the result is 1094, not 246
//   line 4 is now: %sum = arith.subi %x, %y : i32
//   line 4 was: %sum = arith.addi %x, %y : i32
