// Both end at the assertion for a subscript that is out of bounds.
func.func @f(%A: memref<8xf32>, %k: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %low = arith.cmpi sge, %k, %c0 : index
  %high = arith.cmpi slt, %k, %c8 : index
  %ok = arith.andi %low, %high : i1
  cf.assert %ok, "out of range"
  scf.if %ok {
    memref.store %x, %A[%k] : memref<8xf32>
  }
  return
}
// -----
func.func @f(%A: memref<8xf32>, %k: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %low = arith.cmpi sge, %k, %c0 : index
  %high = arith.cmpi slt, %k, %c8 : index
  %ok = arith.andi %low, %high : i1
  cf.assert %ok, "out of range"
  memref.store %x, %A[%k] : memref<8xf32>
  return
}
// =====
// Both end at the call of `exit`.
func.func private @exit(i32)
func.func @f(%A: memref<4xf32>, %k: index, %x: f32) {
  %c4 = arith.constant 4 : index
  %status = arith.constant 1 : i32
  %is_bad = arith.cmpi uge, %k, %c4 : index
  scf.if %is_bad {
    func.call @exit(%status) : (i32) -> ()
  } else {
    memref.store %x, %A[%k] : memref<4xf32>
  }
  return
}
// -----
// replace: } else { => } scf.execute_region {
// replace: %A[%k] : memref<4xf32> => %A[%k] : memref<4xf32> scf.yield
// =====
// Nobody sees the memory of a program whose assertion fails.
func.func @f(%A: memref<1xi32>, %ok: i1, %x: i32) {
  affine.store %x, %A[0] : memref<1xi32>
  cf.assert %ok, "bad"
  return
}
// -----
func.func @f(%A: memref<1xi32>, %ok: i1, %x: i32) {
  cf.assert %ok, "bad"
  affine.store %x, %A[0] : memref<1xi32>
  return
}
// =====
// The cast is undefined unless the size is 24.
func.func @f(%A: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.cast %A : memref<?xf32> to memref<24xf32>
  %n = memref.dim %A, %c0 : memref<?xf32>
  %v = affine.load %t[0] : memref<24xf32>
  return %n : index
}
// -----
func.func @f(%A: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.cast %A : memref<?xf32> to memref<24xf32>
  %n = memref.dim %t, %c0 : memref<24xf32>
  %v = affine.load %t[0] : memref<24xf32>
  return %n : index
}
// =====
// The cast is undefined unless the stride is 1.
func.func @f(%A: memref<4xf32, strided<[?]>>) -> index {
  %t = memref.cast %A : memref<4xf32, strided<[?]>> to memref<4xf32>
  %one = arith.constant 1 : index
  %v = affine.load %t[0] : memref<4xf32>
  %m:4 = memref.extract_strided_metadata %A : memref<4xf32, strided<[?]>> -> memref<f32>, index, index, index
  return %m#3 : index
}
// -----
// replace: return %m#3 => return %one
// =====
// The expansion is undefined unless the size is 2 * %n.
func.func @f(%A: memref<?xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.expand_shape %A [[0, 1]] output_shape [%n, 2] : memref<?xf32> into memref<?x2xf32>
  %size = memref.dim %A, %c0 : memref<?xf32>
  %twice = arith.addi %n, %n : index
  return %size : index
}
// -----
// replace: return %size => return %twice
// =====
// `disjoint` promises that %b is below 64.
func.func @f(%a: index, %b: index) -> (index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b] by (4, 64) : index
  %1:3 = affine.delinearize_index %0 into (4, 8, 8) : index, index, index
  return %1#0, %1#1, %1#2 : index, index, index
}
// -----
module {
  func.func @f(%arg0: index, %arg1: index) -> (index, index, index) {
    %0:2 = affine.delinearize_index %arg1 into (8, 8) : index, index
    return %arg0, %0#0, %0#1 : index, index, index
  }
}
// =====
// `nsw` promises that the sum does not wrap.
func.func @f(%x: i8) -> i1 {
  %one = arith.constant 1 : i8
  %true = arith.constant true
  %next = arith.addi %x, %one overflow<nsw> : i8
  %grows = arith.cmpi sgt, %next, %x : i8
  return %grows : i1
}
// -----
// replace: return %grows => return %true
// =====
// `exact` promises that nothing remains.
func.func @f(%x: i32) -> i32 {
  %c4 = arith.constant 4 : i32
  %c2 = arith.constant 2 : i32
  %q = arith.divsi %x, %c4 exact : i32
  return %q : i32
}
// -----
// replace: divsi %x, %c4 exact => shrsi %x, %c2
// =====
// The copy is undefined unless the sizes are equal.
func.func @f(%A: memref<?xf32>, %B: memref<?xf32>) {
  linalg.copy ins(%A : memref<?xf32>) outs(%B : memref<?xf32>)
  return
}
// -----
func.func @f(%A: memref<?xf32>, %B: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %v = affine.load %A[%i] : memref<?xf32>
    affine.store %v, %B[%i] : memref<?xf32>
  }
  return
}
// =====
// An op that is not modelled may be out of bounds wherever the loop is.
func.func @f(%A: memref<?xf32>, %n: index, %x: f32) {
  "npu.fill"(%A, %n, %x) : (memref<?xf32>, index, f32) -> ()
  return
}
// -----
// replace: "npu.fill"(%A, %n, %x) : (memref<?xf32>, index, f32) -> () => affine.for %i = 0 to %n { affine.store %x, %A[%i] : memref<?xf32> }
// =====
// A transfer that is said to be in bounds is undefined where it is not.
func.func @f(%A: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<8xf32>
  vector.transfer_write %v, %A[%c0] {in_bounds = [true]} : vector<8xf32>, memref<?xf32>
  return
}
// -----
// replace: vector.transfer_write %v, %A[%c0] {in_bounds = [true]} : vector<8xf32>, memref<?xf32> => vector.store %v, %A[%c0] : memref<?xf32>, vector<8xf32>
// =====
// A cell that nothing has written may hold anything.
func.func @f(%x: f32) -> f32 {
  %t = memref.alloca() : memref<f32>
  %v = affine.load %t[] : memref<f32>
  %sum = arith.addf %v, %x : f32
  return %sum : f32
}
// -----
// replace: return %sum => return %x
// =====
// A loop with a race has no one result.
func.func @f(%A: memref<8xi32>) {
  affine.parallel (%i) = (0) to (7) {
    %v = affine.load %A[%i + 1] : memref<8xi32>
    affine.store %v, %A[%i] : memref<8xi32>
  }
  return
}
// -----
// replace: %A[%i + 1] => %A[7 - %i]
// replace: %v, %A[%i] => %v, %A[6 - %i]
// =====
// What follows a trap is dead.
func.func @f(%x: i32, %y: i32) -> i32 {
  "llvm.intr.trap"() : () -> ()
  return %x : i32
}
// -----
// replace: return %x => return %y
// =====
// All callers of a private function pass 3, as `-sccp` finds.
func.func private @triple(%x: i32, %by: i32) -> i32 {
  %product = arith.muli %x, %by : i32
  return %product : i32
}
func.func @f(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %r = func.call @triple(%x, %three) : (i32, i32) -> i32
  return %r : i32
}
// -----
// replace: %product = arith.muli %x, %by => %c3 = arith.constant 3 : i32 %product = arith.muli %x, %c3
// =====
// A product is undefined unless its sizes agree, and this is how mlir-opt lowers it.
func.func @f(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  linalg.matmul ins(%A, %B : memref<?x?xf32>, memref<?x?xf32>) outs(%C : memref<?x?xf32>)
  return
}
// -----
func.func @f(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %A, %c0 : memref<?x?xf32>
  %l = memref.dim %A, %c1 : memref<?x?xf32>
  %n = memref.dim %B, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %l {
        %a = affine.load %A[%i, %k] : memref<?x?xf32>
        %b = affine.load %B[%k, %j] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
// =====
// `llvm.range` promises that the argument is small.
func.func @f(%x: i32 {llvm.range = #llvm.constant_range<i32, 0, 10>}) -> i32 {
  %y = math.absi %x : i32
  return %y : i32
}
// -----
// replace: return %y => return %x
// =====
// With a negative %n, the first version's cells lie before the start of its buffer too.
func.func @f(%x: i32, %n: index) -> i32 {
  %buf = memref.alloc()[%n] : memref<6xi32, affine_map<(d0)[s0] -> (d0 + s0)>>
  affine.store %x, %buf[0] : memref<6xi32, affine_map<(d0)[s0] -> (d0 + s0)>>
  %y = affine.load %buf[0] : memref<6xi32, affine_map<(d0)[s0] -> (d0 + s0)>>
  return %y : i32
}
// -----
func.func @f(%x: i32, %n: index) -> i32 {
  %size = affine.apply affine_map<(d0) -> (d0 + 6)>(%n)
  %buf = memref.alloc(%size) : memref<?xi32>
  affine.store %x, %buf[symbol(%n)] : memref<?xi32>
  %y = affine.load %buf[symbol(%n)] : memref<?xi32>
  return %y : i32
}
