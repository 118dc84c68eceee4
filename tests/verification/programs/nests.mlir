// Nests whose iterations can run at once only in part.
func.func @product(%A: memref<6x7xf32>, %B: memref<7x5xf32>, %C: memref<6x5xf32>, %copy: memref<7x5xf32>) {
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 5 {
      affine.for %k = 0 to 7 {
        %a = affine.load %A[%i, %k] : memref<6x7xf32>
        %b = affine.load %B[6 - %k, %j] : memref<7x5xf32>
        affine.store %a, %copy[%k, %j] : memref<7x5xf32>
        %c = affine.load %C[%i, %j] : memref<6x5xf32>
        %term = arith.mulf %a, %b : f32
        %sum = arith.addf %term, %c : f32
        affine.store %sum, %C[%i, %j] : memref<6x5xf32>
      }
    }
  }
  return
}
func.func @private_cell(%A: memref<6x7xf64>, %out: memref<6xf64>, %last: memref<f64>) -> f64 {
  %zero = arith.constant 0.0 : f64
  %all = affine.for %i = 0 to 6 iter_args(%total = %zero) -> f64 {
    affine.store %zero, %last[] : memref<f64>
    affine.for %j = 1 to 7 step 2 {
      %a = affine.load %A[%i, %j] : memref<6x7xf64>
      %old = affine.load %last[] : memref<f64>
      %new = arith.subf %a, %old : f64
      affine.store %new, %last[] : memref<f64>
    }
    %row = affine.load %last[] : memref<f64>
    %e = math.exp %row : f64
    affine.store %e, %out[%i] : memref<6xf64>
    %sum = arith.addf %total, %e : f64
    affine.yield %sum : f64
  }
  return %all : f64
}
func.func @overlapping_rows(%A: memref<48xi32>, %B: memref<8x8xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 6 {
      %a = affine.load %A[%i * 5 + %j] : memref<48xi32>
      %b = affine.load %B[%i, %j] : memref<8x8xi32>
      %sum = arith.subi %b, %a : i32
      affine.store %sum, %A[%i * 5 + %j] : memref<48xi32>
    }
  }
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 7 {
      %above = affine.load %B[%i - 1, %j + 1] : memref<8x8xi32>
      %twice = arith.addi %above, %above : i32
      affine.store %twice, %B[%i, %j] : memref<8x8xi32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %mirrored = affine.load %B[%j, %i] : memref<8x8xi32>
      affine.store %mirrored, %B[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
func.func @lookups(%places: memref<9xindex>, %table: memref<4x6xf16>, %out: memref<9x6xf16>, %flags: memref<9x6xi1>) {
  %zero = arith.constant 0.0 : f16
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 6 {
      %row = affine.load %places[%i] : memref<9xindex>
      %x = memref.load %table[%row, %j] : memref<4x6xf16>
      %y = affine.load %table[%i mod 4, %j floordiv 2] : memref<4x6xf16>
      %is_less = arith.cmpf olt, %x, %y : f16
      %most = arith.maximumf %x, %zero : f16
      %chosen = arith.select %is_less, %most, %y : f16
      affine.store %chosen, %out[%i, %j] : memref<9x6xf16>
      affine.store %is_less, %flags[%i, %j] : memref<9x6xi1>
    }
  }
  return
}
