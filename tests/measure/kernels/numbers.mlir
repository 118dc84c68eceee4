// Each line with `CHANGE a -> b` is changed in a version of its own, which must give other results.
func.func @numbers(%h: memref<8xf16>, %b: memref<8xbf16>, %flags: memref<8xi1>, %odd: memref<8xi24>,
                   %wide: memref<8xi128>, %v: memref<8xvector<2x3xf32>>, %c: memref<8xcomplex<f64>>,
                   %x: bf16, %k: i8) -> (f16, memref<8xi24>, i8) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %b[%i] : memref<8xbf16>
    %1 = arith.mulf %0, %x : bf16
    affine.store %1, %b[%i] : memref<8xbf16>
    %flag = affine.load %flags[%i] : memref<8xi1>
    %2 = affine.load %wide[%i] : memref<8xi128>
    %high = arith.constant 100 : i128 // CHANGE 100 -> 101
    %3 = arith.shli %2, %high : i128
    %4 = arith.select %flag, %2, %3 : i128
    affine.store %4, %wide[%i] : memref<8xi128>
    %5 = affine.load %v[%i] : memref<8xvector<2x3xf32>>
    %last = arith.constant dense<[[1.0, 1.0, 1.0], [1.0, 1.0, 2.0]]> : vector<2x3xf32> // CHANGE 2.0 -> 3.0
    %6 = arith.mulf %5, %last : vector<2x3xf32>
    affine.store %6, %v[%i] : memref<8xvector<2x3xf32>>
    %7 = affine.load %c[%i] : memref<8xcomplex<f64>>
    %8 = complex.conj %7 : complex<f64>
    affine.store %8, %c[%i] : memref<8xcomplex<f64>>
  }
  %r = affine.load %h[3] : memref<8xf16> // CHANGE 3 -> 4
  return %r, %odd, %k : f16, memref<8xi24>, i8
}
