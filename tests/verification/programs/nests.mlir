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
func.func @register_tile(%A: memref<8x6xf32>, %B: memref<6x16xf32>, %C: memref<8x16xf32>) {
  affine.for %i = 0 to 8 step 2 {
    affine.for %j = 0 to 16 step 4 {
      %pad = ub.poison : f32
      %init = vector.transfer_read %C[%i, %j], %pad : memref<8x16xf32>, vector<2x4xf32>
      %tile = affine.for %k = 0 to 6 iter_args(%sum = %init) -> (vector<2x4xf32>) {
        %a = vector.transfer_read %A[%i, %k], %pad {in_bounds = [false, true], permutation_map = affine_map<(i, k) -> (i, 0)>} : memref<8x6xf32>, vector<2x4xf32>
        %row = affine.vector_load %B[%k, %j] : memref<6x16xf32>, vector<4xf32>
        %b = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
        %term = arith.mulf %a, %b : vector<2x4xf32>
        %new = arith.addf %sum, %term : vector<2x4xf32>
        affine.yield %new : vector<2x4xf32>
      }
      %zero = arith.constant dense<0.0> : vector<2x4xf32>
      %is_positive = arith.cmpf ogt, %tile, %zero : vector<2x4xf32>
      %active = arith.select %is_positive, %tile, %zero : vector<2x4xi1>, vector<2x4xf32>
      vector.transfer_write %active, %C[%i, %j] : vector<2x4xf32>, memref<8x16xf32>
    }
  }
  return
}
func.func @overlapping_vectors(%A: memref<20xi32>, %sums: memref<8xi32>) -> i32 {
  %ones = arith.constant dense<1> : vector<4xi32>
  %last = affine.for %i = 0 to 8 iter_args(%old = %ones) -> (vector<4xi32>) {
    %v = affine.vector_load %A[2 * %i] : memref<20xi32>, vector<4xi32>
    %turned = vector.shuffle %v, %old [5, 2, 1, 0] : vector<4xi32>, vector<4xi32>
    affine.vector_store %turned, %A[2 * %i + 1] : memref<20xi32>, vector<4xi32>
    %sum = vector.reduction <add>, %turned : vector<4xi32> into i32
    affine.store %sum, %sums[%i] : memref<8xi32>
    affine.yield %turned : vector<4xi32>
  }
  %r = vector.extract %last[0] : i32 from vector<4xi32>
  return %r : i32
}
func.func @parallel_tiles(%A: memref<8x12xf32>, %B: memref<12x8xf32>) {
  affine.parallel (%ii, %jj) = (0, 0) to (8, 12) step (4, 4) {
    affine.for %i = affine_map<(t) -> (t)>(%ii) to min affine_map<(t) -> (t + 4, 8)>(%ii) {
      affine.for %j = affine_map<(t) -> (t)>(%jj) to affine_map<(t) -> (t + 4)>(%jj) {
        %a = affine.load %A[%i, %j] : memref<8x12xf32>
        affine.store %a, %B[%j, %i] : memref<12x8xf32>
      }
    }
  }
  return
}
func.func @copies_in_a_loop(%A: memref<6xf32>, %B: memref<6xf32>) {
  affine.for %t = 0 to 3 {
    linalg.add ins(%A, %B : memref<6xf32>, memref<6xf32>) outs(%B : memref<6xf32>)
    memref.copy %B, %A : memref<6xf32> to memref<6xf32>
  }
  return
}
func.func @stores_under_a_remainder(%A: memref<12xf32>, %B: memref<12xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 12 {
    %a = affine.load %A[%i] : memref<12xf32>
    affine.store %a, %B[%i] : memref<12xf32>
  }
  affine.for %i = 0 to 12 {
    affine.if affine_set<(i) : (i mod 7 - 3 == 0)>(%i) {
      affine.store %zero, %B[%i] : memref<12xf32>
    }
  }
  return
}
func.func @padding_in_rows_that_repeat(%A: memref<2x3xf32>, %B: memref<6x4xf32>) {
  %zero = arith.constant 0.0 : f32
  %first = arith.constant 0 : index
  affine.for %i = 0 to 6 {
    %row = affine.apply affine_map<(i) -> (i mod 2)>(%i)
    %v = vector.transfer_read %A[%row, %first], %zero : memref<2x3xf32>, vector<4xf32>
    affine.vector_store %v, %B[%i, 0] : memref<6x4xf32>, vector<4xf32>
  }
  return
}
