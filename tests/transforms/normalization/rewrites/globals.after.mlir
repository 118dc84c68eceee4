memref.global "private" constant @primes : memref<3x2xi32> = dense<[[2, 3], [5, 7], [11, 0]]>
memref.global "private" constant @bytes : memref<2x2xi8> = dense<"0x0A0B0C00">
memref.global "private" constant @ones : memref<3x2xi32> = dense<1> {alignment = 16 : i64}
memref.global "private" @spare : memref<3x2xi32> = uninitialized

func.func @run(%x: memref<12xi32>, %A: memref<6x6xi32>, %n: index, %flag: i1) {
  %primes = memref.get_global @primes : memref<3x2xi32>
  %bytes = memref.get_global @bytes : memref<2x2xi8>
  %ones = memref.get_global @ones : memref<3x2xi32>
  affine.for %i = 0 to 5 {
    %p = affine.load %primes[%i floordiv 2, %i mod 2] : memref<3x2xi32>
    %one = affine.load %ones[%i floordiv 2, %i mod 2] : memref<3x2xi32>
    %byte = affine.load %bytes[(%i mod 3) floordiv 2, (%i mod 3) mod 2] : memref<2x2xi8>
    %b = arith.extsi %byte : i8 to i32
    affine.store %p, %A[0, %i] : memref<6x6xi32>
    affine.store %one, %A[1, %i] : memref<6x6xi32>
    affine.store %b, %A[2, %i] : memref<6x6xi32>
  }
  return
}
