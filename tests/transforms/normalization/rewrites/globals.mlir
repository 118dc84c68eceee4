#tiles = affine_map<(i) -> (i floordiv 2, i mod 2)>
memref.global "private" constant @primes : memref<5xi32, #tiles> = dense<[2, 3, 5, 7, 11]>
memref.global "private" constant @bytes : memref<3xi8, #tiles> = dense<"0x0A0B0C">
memref.global "private" constant @ones : memref<5xi32, #tiles> = dense<1> {alignment = 16 : i64}
memref.global "private" @spare : memref<5xi32, #tiles> = uninitialized

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %primes = memref.get_global @primes : memref<5xi32, #tiles>
  %bytes = memref.get_global @bytes : memref<3xi8, #tiles>
  %ones = memref.get_global @ones : memref<5xi32, #tiles>
  affine.for %i = 0 to 5 {
    %p = affine.load %primes[%i] : memref<5xi32, #tiles>
    %one = affine.load %ones[%i] : memref<5xi32, #tiles>
    %byte = affine.load %bytes[%i mod 3] : memref<3xi8, #tiles>
    %b = arith.extsi %byte : i8 to i32
    affine.store %p, %A[0, %i] : memref<6x6xi32>
    affine.store %one, %A[1, %i] : memref<6x6xi32>
    affine.store %b, %A[2, %i] : memref<6x6xi32>
  }
  return
}
