// A check for overflow is dropped.
func.func @f(%n: index) -> i1 {
  %one = arith.constant 1 : index
  %true = arith.constant true
  %next = arith.addi %n, %one : index
  %fits = arith.cmpi sgt, %next, %n : index
  return %fits : i1
}
// -----
// replace: return %fits => return %true
// =====
// A loaded index is doubled and halved.
func.func @f(%A: memref<4xindex>) {
  %two = arith.constant 2 : index
  affine.for %i = 0 to 4 {
    %x = affine.load %A[%i] : memref<4xindex>
    %y = arith.muli %x, %two : index
    %z = arith.divsi %y, %two : index
    affine.store %z, %A[%i] : memref<4xindex>
  }
  return
}
// -----
// replace: store %z => store %x
// =====
// An integer goes through `index`, where it wraps as well.
func.func @f(%a: i64) -> i64 {
  %n = arith.index_cast %a : i64 to index
  %c = arith.constant 16 : index
  %up = arith.shli %n, %c : index
  %down = arith.shrsi %up, %c : index
  %r = arith.index_cast %down : index to i64
  return %r : i64
}
// -----
// replace: return %r => return %a
// =====
// An unsigned quotient of a small negative index wraps when it is scaled.
func.func @f(%n: index) -> i1 {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %true = arith.constant true
  %half = arith.divui %n, %two : index
  %even = arith.muli %half, %two : index
  %r = arith.cmpi sge, %even, %zero : index
  return %r : i1
}
// -----
// replace: return %r => return %true
// =====
// A while loop whose step is not positive is defined if it never starts.
func.func @f(%n: index, %s: index) -> index {
  %zero = arith.constant 0 : index
  %r = scf.while (%i = %zero) : (index) -> index {
    %c = arith.cmpi slt, %i, %n : index
    scf.condition(%c) %i : index
  } do {
  ^bb0(%i: index):
    %next = arith.addi %i, %s : index
    scf.yield %next : index
  }
  %odd = arith.cmpi sle, %s, %zero : index
  %x = arith.select %odd, %n, %r : index
  return %r : index
}
// -----
// replace: return %r => return %x
