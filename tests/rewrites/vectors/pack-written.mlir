func.func @kernel(%In: memref<2x5xf32>, %W: memref<8x2x3xf32>, %Out: memref<8x3xf32>) {
  affine.for %tile = 0 to 8 step 4 {
    affine.for %x = 0 to 3 {
      affine.for %c = 0 to 2 {
        affine.for %dx = 0 to 3 {
          affine.for %f = affine_map<(d0) -> (d0)>(%tile) to affine_map<(d0) -> (d0 + 4)>(%tile) {
            %in = affine.load %In[%c, %x + %dx] : memref<2x5xf32>
            %w = affine.load %W[%f, %c, %dx] : memref<8x2x3xf32>
            %old = affine.load %Out[%f, %x] : memref<8x3xf32>
            %new = math.fma %in, %w, %old : f32 // One more tap.
            affine.store %new, %Out[%f, %x] : memref<8x3xf32>
          }
        }
      }
    }
  }
  return
}
// ===== steps: %x pack=%W, %x pack=%Out, %f vectorize=4, %dx carry, %c carry, %tile parallelize
// Pack %W into memref<2x3x4xf32> for the %x loop (assumes %W and %Out do not alias)
// Pack %Out into memref<3x4xf32> for the %x loop (assumes %Out and %In do not alias)
// Vectorize %f with 4 lanes
// Carry %Out_packed[%x, 0] through the %dx loop in iter_args
// Carry %Out_packed[%x, 0] through the %c loop in iter_args
// Convert to affine.parallel (assumes distinct arguments)
func.func @kernel(%In: memref<2x5xf32>, %W: memref<8x2x3xf32>, %Out: memref<8x3xf32>) {
  affine.parallel (%tile) = (0) to (8) step (4) {
    %W_packed = memref.alloc() {alignment = 64 : i64} : memref<2x3x4xf32>
    affine.for %f_pack = affine_map<(d0) -> (d0)>(%tile) to affine_map<(d0) -> (d0 + 4)>(%tile) {
      affine.for %c_pack = 0 to 2 {
        affine.for %dx_pack = 0 to 3 {
          %W_element = affine.load %W[%f_pack, %c_pack, %dx_pack] : memref<8x2x3xf32>
          affine.store %W_element, %W_packed[%c_pack, %dx_pack, %f_pack - %tile] : memref<2x3x4xf32>
        }
      }
    }
    %Out_packed = memref.alloc() {alignment = 64 : i64} : memref<3x4xf32>
    affine.for %f_pack_1 = affine_map<(d0) -> (d0)>(%tile) to affine_map<(d0) -> (d0 + 4)>(%tile) {
      affine.for %x_pack = 0 to 3 {
        %Out_element = affine.load %Out[%f_pack_1, %x_pack] : memref<8x3xf32>
        affine.store %Out_element, %Out_packed[%x_pack, %f_pack_1 - %tile] : memref<3x4xf32>
      }
    }
    affine.for %x = 0 to 3 {
      %old_init_init = affine.vector_load %Out_packed[%x, 0] : memref<3x4xf32>, vector<4xf32>
      %old_init_final = affine.for %c = 0 to 2 iter_args(%old_init = %old_init_init) -> (vector<4xf32>) {
        %old_final = affine.for %dx = 0 to 3 iter_args(%old = %old_init) -> (vector<4xf32>) {
          %in = affine.load %In[%c, %x + %dx] : memref<2x5xf32>
          %w = affine.vector_load %W_packed[%c, %dx, 0] : memref<2x3x4xf32>, vector<4xf32>
          %in_vec = vector.broadcast %in : f32 to vector<4xf32>
          %new = math.fma %in_vec, %w, %old : vector<4xf32> // One more tap.
          affine.yield %new : vector<4xf32>
        }
        affine.yield %old_final : vector<4xf32>
      }
      affine.vector_store %old_init_final, %Out_packed[%x, 0] : memref<3x4xf32>, vector<4xf32>
    }
    affine.for %f_unpack = affine_map<(d0) -> (d0)>(%tile) to affine_map<(d0) -> (d0 + 4)>(%tile) {
      affine.for %x_unpack = 0 to 3 {
        %Out_element_1 = affine.load %Out_packed[%x_unpack, %f_unpack - %tile] : memref<3x4xf32>
        affine.store %Out_element_1, %Out[%f_unpack, %x_unpack] : memref<8x3xf32>
      }
    }
    memref.dealloc %Out_packed : memref<3x4xf32>
    memref.dealloc %W_packed : memref<2x3x4xf32>
  }
  return
}
