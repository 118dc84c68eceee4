// The last write to a cell is a long step for isl here, and must not be given up.
func.func @kernel(%cells: memref<80xf32>, %rows: index, %pivot: index) {
  %first = affine.max affine_map<()[s0] -> (s0 - 4, -5)>()[%pivot]
  affine.for %row = %first to 9 step 2 {
    affine.for %column = affine_map<(d0) -> (d0)>(%row) to min affine_map<()[s0] -> (s0 + 1, 10)>()[%rows] {
      %x = affine.load %cells[%row + 20] : memref<80xf32>
      affine.store %x, %cells[symbol(%pivot) + 20] : memref<80xf32>
    }
  }
  return
}
