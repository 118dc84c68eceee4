func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  "scf.for"(%c0, %c8, %c1) ({
  ^bb0(%i: index):
    %is_early = "arith.cmpi"(%i, %c4) <{predicate = 2 : i64}> : (index, index) -> i1
    "scf.if"(%is_early) ({
      "memref.store"(%x, %a, %i) <{nontemporal = false}> {my.tag} : (i32, memref<16xi32>, index) -> ()
      "scf.yield"() : () -> ()
    }, {
    }) : (i1) -> () loc("k.c":2:1)
    "scf.yield"() : () -> ()
  }) {my.tag = 1 : i32} : (index, index, index) -> ()
  return
}
// ===== steps: 6 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (3 - d0 >= 0)>(%i) {
      affine.store %x, %a[%i] {my.tag} : memref<16xi32>
      "affine.yield"() : () -> ()
    } loc("k.c":2:1)
    "affine.yield"() : () -> ()
  } {my.tag = 1 : i32}
  return
}
