func.func @clamp(%values: memref<?xi32>, %n: index, %limit: i32) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %count = scf.for %i = %c0 to %n step %c1 iter_args(%seen = %none) -> (i32) {
    %v = memref.load %values[%i] : memref<?xi32>
    %over = arith.cmpi sgt, %v, %limit : i32
    %kept = arith.select %over, %limit, %v : i32
    memref.store %kept, %values[%i] : memref<?xi32>
    %more = scf.if %over -> (i32) {
      %at = arith.index_cast %i : index to i32
      %sum = arith.addi %seen, %at overflow<nsw> : i32
      scf.yield %sum : i32
    } else {
      scf.yield %seen : i32
    }
    scf.yield %more : i32
  }
  %empty = arith.cmpi eq, %count, %none : i32
  cf.cond_br %empty, ^finish(%limit : i32), ^halve
^halve:
  %real = arith.sitofp %count : i32 to f32
  %wide = arith.extf %real : f32 to f64
  %whole = arith.fptosi %wide : f64 to i32
  cf.br ^finish(%whole : i32)
^finish(%result: i32):
  %long = arith.extsi %result : i32 to i64
  return %long : i64
}
