// Corners of today's syntax. mlir-opt 22 accepts every section.

#words = affine_map<(mod, floordiv)[ceildiv] -> (mod mod 2, floordiv floordiv ceildiv)>
func.func @names(%c-1: index, %a.b$: index) {
  %pair:2, %third = "fma"(%c-1) : (index) -> (index, index, index)
  %0 = affine.min #words(%pair#0, %pair#1)[%third]
  return
}

// -----

func.func @empty_regions(%n: index) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  }
  scf.forall (%i) in (%n) {}
  affine.for %i = 0 to 1 {} {}
  return
}

// -----

func.func @casts(%t: tensor<2xi32>, %v: vector<[4]xindex>) {
  %0 = arith.index_cast %t : tensor<2xi32> to tensor<2xindex>
  %1 = arith.index_cast %v : vector<[4]xindex> to vector<[4]xi8>
  return
}

// -----

func.func @trailing_comma(%a: memref<8xf32>, %b: memref<8xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.dma_start %a[0], %b[0], %tag[0], %n,
      : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
  return
}

// -----

func.func @commented(%x: i32, // first )
                     %y: i32) {
  cf.br ^next(%x, %y : i32, i32)
^next(%a: i32, // not %later: i32)
      %b: i32):
  %later = arith.addi %a, // left {
                      %b : i32
  "some.op"() {
    first = 1, // one, or two
    second = [1, // }
              2] // last
  } : () -> ()
  return
^unreached:
  %self = arith.addi %self, %self : i32
  cf.br ^unreached
}

// -----

func.func @one_line(%m: memref<4xf32>) { affine.for %i loc("i") = 0 to 4 { %v = affine.load %m[%i] : memref<4xf32>	affine.store %v, %m[%i] : memref<4xf32> } return }

// -----

func.func @structured(%n: index, %m: memref<8xf32>) -> index {
  %r = scf.while (%k = %n) : (index) -> index {
    %more = arith.cmpi slt, %k, %n : index
    scf.condition(%more) %k : index
  } do {
  ^bb0(%k: index):
    scf.yield %k : index
  }
  %s = scf.index_switch %r -> index
  case 2 {
    scf.yield %n : index
  }
  default {
    scf.yield %r : index
  }
  %square = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<8xf32> into memref<2x4xf32>
  %turned = memref.transpose %square (i1, i0) -> (i0, i1) : memref<2x4xf32> to memref<4x2xf32, strided<[1, 4]>>
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  } {format = "%d of %n"}
  %row = memref.subview %square[1, 0] [1, 4] [1, 1] : memref<2x4xf32> to memref<4xf32, strided<[1], offset: 4>>
  %plain = memref.alloc() : memref<4xf32, affine_map<(d0)[s0] -> (d0)>>
  return %s : index
}

// -----

memref.global "private" constant @"a name" : memref<2xi8> = dense_resource<blob>
"some.op"() {
  "quoted key" = dense<[(1.0, 2.0)]> : tensor<1xcomplex<f32>>, bits = 0x7F800000 : f32, low = -128 : i8,
  nested = {kind = (i32) -> tuple<i1, none>, ref = @a::@b, list = array<i64>}, id = distinct[0]<42>
} : () -> ()
{-#
  dialect_resources: { builtin: { blob: "0x010000000102" } }
#-}

// -----
func.func @rare_spellings(%m: memref<8xf32>, %x: f32, %n: index) {
  %narrow = arith.truncf %x : f32 to tf32
  %bits = arith.bitcast %narrow : tf32 to i19
  %a = memref.alloc() {own = {alignment = 1 : i32}} : memref<4xf32, strided<[0x1]>> loc("a":0x1:2)
  %b = memref.alloc() : memref<4xf32, affine_map<(d0) -> (d0 - (d0 floordiv 2) * 2)>>
  memref.dealloc %b : memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>
  %c = memref.expand_shape %m [[0 : i64, 1 : i64]] output_shape [2, 4]
    : memref<8xf32> into memref<2x4xf32>
  affine.for %i = 0 to 4 {
    %first_mention_counts = affine.load %m[%i + symbol(%i)] : memref<8xf32>
    %both_are_symbols = affine.load %m[symbol(%n) + %n * %i] : memref<8xf32>
  }
  return
}

// -----

func.func @f(%A: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %A[(%i - %i) * %i] : memref<8xf32>
  }
  return
}

// -----

func.func private @g() -> (f32, f32)
func.func @f() -> f32 {
  %0:2 = call @g() : () -> (f32, f32)
  return %0 #1 : f32
}

// -----

func.func @f() {
  affine.for %i = 0 to 8 iter_args() -> () {
  }
  return
}

// -----

func.func @f(%n: index) {
  scf.for %i = %n to %n step %n iter_args() -> () {
  }
  return
}

// -----

func.func @f() {
  "foo.bar"() <1 : i32> : () -> ()
  "foo.bar"() <[1, 2]> : () -> ()
  return
}

// -----

func.func private @"\66oo"()
func.func @f() {
  call @foo() : () -> ()
  return
}

// -----

#folded = affine_map<(d0, d1) -> (d0 * 0 * d1, d1 floordiv (d0 - d0 + 2))>

// -----

func.func @signed_cast_of_a_memref(%a: memref<?x2xindex>) -> memref<?x2xi64> {
  %0 = arith.index_cast %a : memref<?x2xindex> to memref<?x2xi64>
  return %0 : memref<?x2xi64>
}

// -----

func.func @bitcast_of_a_memref(%a: memref<6xi32>) -> memref<6xf32> {
  %0 = arith.bitcast %a : memref<6xi32> to memref<6xf32>
  return %0 : memref<6xf32>
}

// -----

func.func @symbol_from_a_maximum(%m: memref<?xf32>, %n: index, %k: index) {
  affine.for %i = 0 to 4 {
    %s = arith.maxsi %n, %k : index
    %v = affine.load %m[symbol(%s)] : memref<?xf32>
  }
  return
}

// -----

func.func @bound_from_a_product(%n: index, %k: index) {
  affine.for %i = 0 to 4 {
    %s = arith.muli %n, %k : index
    affine.for %j = 0 to %s {
    }
  }
  return
}

// -----

func.func @tf32_is_wider_than_a_half(%a: tf32, %b: bf16) -> (f16, tf32) {
  %0 = arith.truncf %a : tf32 to f16
  %1 = arith.extf %b : bf16 to tf32
  return %0, %1 : f16, tf32
}

// -----

func.func @tf32_has_19_bits(%a: vector<2xtf32>, %b: f32) -> (vector<2xi19>, tf32) {
  %0 = arith.bitcast %a : vector<2xtf32> to vector<2xi19>
  %1 = arith.truncf %b : f32 to tf32
  return %0, %1 : vector<2xi19>, tf32
}
