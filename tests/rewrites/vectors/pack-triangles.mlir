func.func @kernel(%A: memref<8x8xf32>, %C: memref<8x8xf32>) {
  affine.for %row = 0 to 8 {
    affine.for %k = 0 to 6 {
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%row) {
        %a = affine.load %A[%row, %k] : memref<8x8xf32>
        %b = affine.load %A[%j, %k] : memref<8x8xf32>
        %c = affine.load %C[%row, %j] : memref<8x8xf32>
        %s = math.fma %a, %b, %c : f32
        affine.store %s, %C[%row, %j] : memref<8x8xf32>
      }
    }
  }
  affine.for %pivot = 0 to 8 {
    affine.for %i = affine_map<(d0) -> (d0 + 1)>(%pivot) to 8 {
      affine.for %j = affine_map<(d0) -> (d0 + 1)>(%pivot) to affine_map<(d0) -> (d0 + 1)>(%i) {
        %a = affine.load %A[%i, %pivot] : memref<8x8xf32>
        %b = affine.load %A[%j, %pivot] : memref<8x8xf32>
        %c = affine.load %A[%i, %j] : memref<8x8xf32>
        %d = arith.subf %a, %b : f32
        %s = arith.addf %c, %d : f32
        affine.store %s, %A[%i, %j] : memref<8x8xf32>
      }
    }
  }
  return
}
// ===== steps: %row pack=%A, %pivot/%i pack=%A
// Pack %A into memref<6x8xf32> for the %row loop (assumes %A and %C do not alias)
// Pack %A into memref<7xf32> for the %i loop
func.func @kernel(%A: memref<8x8xf32>, %C: memref<8x8xf32>) {
  %A_packed = memref.alloc() {alignment = 64 : i64} : memref<6x8xf32>
  affine.for %j_pack = 0 to 8 {
    affine.for %k_pack = 0 to 6 {
      %A_element = affine.load %A[%j_pack, %k_pack] : memref<8x8xf32>
      affine.store %A_element, %A_packed[%k_pack, %j_pack] : memref<6x8xf32>
    }
  }
  affine.for %row = 0 to 8 {
    affine.for %k = 0 to 6 {
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%row) {
        %a = affine.load %A[%row, %k] : memref<8x8xf32>
        %b = affine.load %A_packed[%k, %j] : memref<6x8xf32>
        %c = affine.load %C[%row, %j] : memref<8x8xf32>
        %s = math.fma %a, %b, %c : f32
        affine.store %s, %C[%row, %j] : memref<8x8xf32>
      }
    }
  }
  memref.dealloc %A_packed : memref<6x8xf32>
  affine.for %pivot = 0 to 8 {
    %A_packed_1 = memref.alloc() {alignment = 64 : i64} : memref<7xf32>
    affine.for %j_pack_1 = affine_map<(d0) -> (d0 + 1)>(%pivot) to 8 {
      %A_element_1 = affine.load %A[%j_pack_1, %pivot] : memref<8x8xf32>
      affine.store %A_element_1, %A_packed_1[%j_pack_1 - %pivot - 1] : memref<7xf32>
    }
    affine.for %i = affine_map<(d0) -> (d0 + 1)>(%pivot) to 8 {
      affine.for %j = affine_map<(d0) -> (d0 + 1)>(%pivot) to affine_map<(d0) -> (d0 + 1)>(%i) {
        %a = affine.load %A[%i, %pivot] : memref<8x8xf32>
        %b = affine.load %A_packed_1[%j - %pivot - 1] : memref<7xf32>
        %c = affine.load %A[%i, %j] : memref<8x8xf32>
        %d = arith.subf %a, %b : f32
        %s = arith.addf %c, %d : f32
        affine.store %s, %A[%i, %j] : memref<8x8xf32>
      }
    }
    memref.dealloc %A_packed_1 : memref<7xf32>
  }
  return
}
// ===== steps: %pivot pack=%A
// refused: the affine.store at line 21 may write a cell of %A that is used afterwards
