// A write-only argument can stand in for a temporary only if nothing but the copy reads that.
func.func private @read_back(%out: memref<4xi32>, %k: index, %x: i32) -> i32 {
  %t = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<4xi32>)
  %v = memref.load %t[%k] : memref<4xi32>
  memref.store %x, %t[%k] : memref<4xi32>
  memref.copy %t, %out : memref<4xi32> to memref<4xi32>
  return %v : i32
}
func.func @passes_it_down(%out: memref<4xi32> {llvm.writeonly}, %k: index, %x: i32) -> i32 {
  %v = func.call @read_back(%out, %k, %x) : (memref<4xi32>, index, i32) -> i32
  return %v : i32
}
func.func @only_writes(%out: memref<4xindex> {llvm.writeonly}) {
  %t = memref.alloc() : memref<4xindex>
  affine.for %i = 0 to 4 {
    affine.store %i, %t[%i] : memref<4xindex>
  }
  memref.copy %t, %out : memref<4xindex> to memref<4xindex>
  return
}
// ===== fix: forward
// A write-only argument can stand in for a temporary only if nothing but the copy reads that.
func.func private @read_back(%out: memref<4xi32>, %k: index, %x: i32) -> i32 {
  %t = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<4xi32>)
  %v = memref.load %t[%k] : memref<4xi32>
  memref.store %x, %t[%k] : memref<4xi32>
  memref.copy %t, %out : memref<4xi32> to memref<4xi32>
  return %v : i32
}
func.func @passes_it_down(%out: memref<4xi32> {llvm.writeonly}, %k: index, %x: i32) -> i32 {
  %v = func.call @read_back(%out, %k, %x) : (memref<4xi32>, index, i32) -> i32
  return %v : i32
}
func.func @only_writes(%out: memref<4xindex> {llvm.writeonly}) {
  affine.for %i = 0 to 4 {
    affine.store %i, %out[%i] : memref<4xindex>
  }
  return
}
