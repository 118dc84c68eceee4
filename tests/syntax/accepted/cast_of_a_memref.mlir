// Right: no error.
func.func @f(%a: memref<4xi32>) -> memref<4xindex> {
 %0 = arith.index_castui %a : memref<4xi32> to memref<4xindex>
 return %0 : memref<4xindex>
}
