module @sums attributes {demo.level = 3 : i32} {
  memref.global "private" constant @weights : memref<4xf64> = dense<[1.0, 2.0, 3.0, 4.0]>
  func.func private @report(f64, index) -> i1

  func.func @total(%data: memref<16x4xf64>) -> (f64, i1) {
    %zero = arith.constant 0.0 : f64
    %w = memref.get_global @weights : memref<4xf64>
    %all = affine.for %i = 0 to 16 iter_args(%sofar = %zero) -> (f64) {
      %row = affine.parallel (%j) = (0) to (4) reduce ("addf") -> (f64) {
        %x = affine.load %data[%i, %j] : memref<16x4xf64>
        %k = affine.load %w[%j] : memref<4xf64>
        %p = arith.mulf %x, %k : f64
        affine.yield %p : f64
      }
      %kept = affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) -> f64 {
        affine.yield %row : f64
      } else {
        %root = math.sqrt %row : f64
        affine.yield %root : f64
      }
      %next = arith.addf %sofar, %kept : f64
      affine.yield %next : f64
    }
    %c16 = arith.constant 16 : index
    %done = func.call @report(%all, %c16) : (f64, index) -> i1
    return %all, %done : f64, i1
  }
}
