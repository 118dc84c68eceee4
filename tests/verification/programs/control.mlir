memref.global "private" @calls : memref<i32> = dense<3>
func.func private @log(i32, memref<2xi32>)
func.func private @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<i32>
  %old = memref.atomic_rmw addi %one, %calls[] : (i32, memref<i32>) -> i32
  %is_last = arith.cmpi sle, %n, %one : i32
  cf.cond_br %is_last, ^done(%old : i32), ^deeper
^deeper:
  %less = arith.subi %n, %one : i32
  %rest = func.call @factorial(%less) : (i32) -> i32
  %product = arith.muli %rest, %n : i32
  cf.br ^done(%product : i32)
^done(%result: i32):
  return %result : i32
}
func.func @calls_and_branches(%n: i32, %pair: memref<2xi32>) -> i32 {
  %product = func.call @factorial(%n) : (i32) -> i32
  func.call @log(%product, %pair) : (i32, memref<2xi32>) -> ()
  cf.switch %n : i32, [default: ^done(%n : i32), -5: ^other, 5: ^done(%product : i32)]
^other:
  cf.br ^done(%n : i32)
^done(%result: i32):
  return %result : i32
}
func.func @narrow_counters(%out: memref<256xi8>) -> (i8, i16) {
  %from = arith.constant 120 : i8
  %to = arith.constant 131 : i8
  %step = arith.constant 3 : i8
  %last = scf.for unsigned %i = %from to %to step %step iter_args(%old = %from) -> i8 : i8 {
    %at = arith.index_castui %i : i8 to index
    memref.store %old, %out[%at] : memref<256xi8>
    scf.yield %i : i8
  }
  %one = arith.constant 1 : i16
  %limit = arith.constant 1000 : i16
  %end:2 = scf.while (%a = %one, %b = %one) : (i16, i16) -> (i16, i16) {
    %more = arith.cmpi slt, %b, %limit : i16
    scf.condition(%more) %b, %a : i16, i16
  } do {
  ^bb0(%b: i16, %a: i16):
    %sum = arith.addi %a, %b : i16
    scf.yield %b, %sum : i16, i16
  }
  return %last, %end#1 : i8, i16
}
func.func @parallel_loops(%A: memref<?x?xi32>, %B: memref<?x?xi32>, %n: index) -> (i32, i32, f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  scf.forall (%i, %j) = (1, 0) to (%n, 4) step (2, 1) {
    %x = memref.load %A[%j, %i] : memref<?x?xi32>
    memref.store %x, %B[%i, %j] : memref<?x?xi32>
  }
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %n) step (%c1, %c2) init (%seven) -> i32 {
    %x = memref.load %B[%i, %j] : memref<?x?xi32>
    scf.reduce(%x : i32) {
    ^bb0(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  %ends:2 = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("muli", "addf") -> (i32, f32) {
    %x = affine.load %A[%i, 1] : memref<?x?xi32>
    %real = arith.sitofp %x : i32 to f32
    affine.yield %x, %real : i32, f32
  }
  %digits:2 = affine.delinearize_index %n into (4, 2) : index, index
  %joined = affine.linearize_index disjoint [%digits#1, %digits#0] by (2, 4) : index
  %chosen = scf.index_switch %joined -> index
  case 6 {
    scf.yield %c2 : index
  }
  default {
    scf.yield %joined : index
  }
  return %sum, %ends#0, %ends#1, %chosen : i32, i32, f32, index
}
