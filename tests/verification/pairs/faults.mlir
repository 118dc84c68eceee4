memref.global "private" @table : memref<4xi32> = dense<[1, 2, 3, 4]>
func.func @f(%out: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<4xi32>
  %place = memref.alloc() : memref<index>
  affine.store %c1, %place[] : memref<index>
  scf.for %i = %c0 to %n step %c1 {
    %k = affine.load %place[] : memref<index>
    %x = memref.load %table[%k] : memref<4xi32>
    memref.store %x, %out[%i] : memref<?xi32>
    affine.store %x, %table[0] : memref<4xi32>
  }
  memref.dealloc %place : memref<index>
  return
}
// -----
// replace: affine.store %c1, %place[] : memref<index> => // gone
// ^ different: with %n = 1, memref.load at line 10 for %i = 0 touches @table[85], out of bounds for a memref of 4, where the first version is sound
//   line 7 of the first version is gone: affine.store %c1, %place[] : memref<index>
//   earlier, affine.load at line 9 for %i = 0 reads %place[] where nothing has written it
// -----
// replace: %c1, %place[] : memref<index> => %c1, %place[] : memref<index> memref.dealloc %place : memref<index>
// ^ different: with %n = 1, affine.load at line 9 for %i = 0 uses %place after it is freed, where the first version is sound
//   line 7 is new: memref.dealloc %place : memref<index>
// -----
// replace: = %c0 to %n step %c1 => = %c0 to %c1 step %n
// ^ different: with %n = 0, scf.for at line 8 has a step that is not positive, where the first version is sound
//   line 8 is now: scf.for %i = %c0 to %c1 step %n
//   line 8 was: scf.for %i = %c0 to %n step %c1
// -----
// replace: "private" @table => "private" constant @table
// ^ different: with %n = 1, affine.store at line 12 for %i = 0 writes to the constant @table, where the first version is sound
//   line 1 is now: memref.global "private" constant @table : memref<4xi32> = dense<[1, 2, …
//   line 1 was: memref.global "private" @table : memref<4xi32> = dense<[1, 2, 3, 4]>
// -----
// replace: memref.alloc() => memref.alloca()
// ^ different: with %n = 5, memref.dealloc at line 14 frees %place, which is not on the heap, where the first version is sound
//   line 6 is now: %place = memref.alloca() : memref<index>
//   line 6 was: %place = memref.alloc() : memref<index>
