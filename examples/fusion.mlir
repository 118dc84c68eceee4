// A dense layer as linalg lowers it: four nests and two full-size temporaries.
func.func @dense(%in: memref<128x256xf32> {llvm.noalias}, %weights: memref<256x512xf32> {llvm.noalias},
                 %bias: memref<512xf32> {llvm.noalias}, %out: memref<128x512xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  %product = memref.alloc() : memref<128x512xf32>
  %biased = memref.alloc() : memref<128x512xf32>
  // Clear the accumulators.
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 512 {
      affine.store %zero, %product[%i, %j] : memref<128x512xf32>
    }
  }
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 512 {
      affine.for %k = 0 to 256 {
        %x = affine.load %in[%i, %k] : memref<128x256xf32>
        %w = affine.load %weights[%k, %j] : memref<256x512xf32>
        %sum = affine.load %product[%i, %j] : memref<128x512xf32>
        %term = arith.mulf %x, %w : f32
        %next = arith.addf %sum, %term : f32
        affine.store %next, %product[%i, %j] : memref<128x512xf32>
      }
    }
  }
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 512 {
      %p = affine.load %product[%i, %j] : memref<128x512xf32>
      %b = affine.load %bias[%j] : memref<512xf32>
      %y = arith.addf %p, %b : f32
      affine.store %y, %biased[%i, %j] : memref<128x512xf32>
    }
  }
  affine.for %row = 0 to 128 {
    affine.for %col = 0 to 512 {
      %v = affine.load %biased[%row, %col] : memref<128x512xf32>
      %relu = arith.maximumf %v, %zero : f32
      affine.store %relu, %out[%row, %col] : memref<128x512xf32>
    }
  }
  memref.dealloc %product : memref<128x512xf32>
  memref.dealloc %biased : memref<128x512xf32>
  return
}

// These two look alike, but cannot be fused: the second overwrites what the first still needs.
func.func @reverse(%data: memref<64xf32>) {
  %copy = memref.alloca() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %v = affine.load %data[%i] : memref<64xf32>
    affine.store %v, %copy[%i] : memref<64xf32>
  }
  affine.for %i = 0 to 64 {
    %v = affine.load %copy[63 - %i] : memref<64xf32>
    affine.store %v, %data[%i] : memref<64xf32>
  }
  return
}
