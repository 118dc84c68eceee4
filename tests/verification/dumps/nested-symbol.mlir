// VERDICT: scale bad-inline equivalent
// VERDICT: kernels::f bad-inline different
// -----// IR Dump Before BadInliner (bad-inline) //----- //
module {
  func.func @scale(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
  module @kernels {
    func.func private @scale(%arg0: i32) -> i32 {
      %0 = arith.addi %arg0, %arg0 : i32
      return %0 : i32
    }
    func.func @f(%arg0: i32) -> i32 {
      %0 = call @scale(%arg0) : (i32) -> i32
      return %0 : i32
    }
  }
}

// -----// IR Dump After BadInliner (bad-inline) //----- //
module {
  func.func @scale(%arg0: i32) -> i32 {
    return %arg0 : i32
  }
  module @kernels {
    func.func @f(%arg0: i32) -> i32 {
      return %arg0 : i32
    }
  }
}
