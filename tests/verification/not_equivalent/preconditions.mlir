// Wide floats differ past the digits of a double.
func.func @f() -> f128 {
  %c = arith.constant 0x3FFF0000000000000000000000000001 : f128
  return %c : f128
}
// -----
// replace: 0001 : => 0002 :
// =====
// The second version does not return.
func.func @f(%x: f32) -> f32 {
  return %x : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  %A = memref.alloca_scope -> (memref<f32>) {
    %B = memref.alloca() : memref<f32>
    affine.store %x, %B[] : memref<f32>
    memref.alloca_scope.return %B : memref<f32>
  }
  %y = affine.load %A[] : memref<f32>
  return %y : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  cf.br ^a
^a:
  %t = arith.constant true
  cf.cond_br %t, ^a, ^b
^b:
  return %x : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  %z = arith.constant 0 : i32
  %d = arith.divui %z, %z : i32
  return %x : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  %r = func.call @f(%x) : (f32) -> f32
  return %x : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  %c = arith.constant 4 : index
  %z = arith.constant 0 : index
  scf.for %i = %z to %c step %z {
  }
  return %x : f32
}
// =====
// A dynamic size of the result differs only where no element is.
func.func @f(%n: index) -> memref<?x?xf32> {
  %z = arith.constant 0 : index
  %A = memref.alloc(%z, %n) : memref<?x?xf32>
  return %A : memref<?x?xf32>
}
// -----
// replace: (%z, %n) => (%z, %z)
// =====
// The strides of a returned view are seen by the caller's own accesses.
func.func @f(%A: memref<8xf32>) -> memref<4xf32, strided<[?], offset: ?>> {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %v = memref.subview %A[%one] [4] [%one] : memref<8xf32> to memref<4xf32, strided<[?], offset: ?>>
  return %v : memref<4xf32, strided<[?], offset: ?>>
}
// -----
// replace: [4] [%one] => [4] [%two]
// =====
// A subscript that is loaded may be out of bounds in the second version alone.
func.func @f(%A: memref<8xf32>, %I: memref<index>, %c: i1, %x: f32) -> f32 {
  %i = affine.load %I[] : memref<index>
  %r = scf.if %c -> f32 {
    %y = memref.load %A[%i] : memref<8xf32>
    scf.yield %y : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
}
// -----
// replace: %r = scf.if => %early = memref.load %A[%i] : memref<8xf32> %r = scf.if
// =====
// A named op takes its body from attributes.
func.func @f(%A: memref<2x2xi8>, %C: memref<2x2xi32>) {
  linalg.matmul ins(%A, %A : memref<2x2xi8>, memref<2x2xi8>) outs(%C : memref<2x2xi32>)
  return
}
// -----
// replace: linalg.matmul => linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
// -----
// replace: linalg.matmul => linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
// =====
// Scalable vectors have more lanes than they show.
func.func @f(%A: memref<64xf32>) {
  %z = arith.constant 0 : index
  %v = arith.constant dense<1.0> : vector<4xf32>
  vector.store %v, %A[%z] : memref<64xf32>, vector<4xf32>
  return
}
// -----
// replace: vector<4xf32> => vector<[4]xf32>
// =====
// An outside function may call back, and so see a private global.
memref.global "private" @g : memref<i32> = dense<0>
func.func private @out()
func.func @f(%x: i32, %y: i32) {
  %g = memref.get_global @g : memref<i32>
  affine.store %x, %g[] : memref<i32>
  func.call @out() : () -> ()
  affine.store %y, %g[] : memref<i32>
  return
}
// -----
// replace: affine.store %x, %g[] : memref<i32> =>
// =====
// A reduction of a vector has promised that there is no NaN.
func.func @f(%v: vector<4xf32>) -> f32 {
  %r = vector.reduction <maximumf>, %v : vector<4xf32> into f32
  return %r : f32
}
// -----
// replace: %v : vector<4xf32> into => %v fastmath<nnan> : vector<4xf32> into
// =====
// A transfer has promised to be in bounds.
func.func @f(%A: memref<?xf32>, %p: f32) -> f32 {
  %z = arith.constant 0 : index
  %v = vector.transfer_read %A[%z], %p : memref<?xf32>, vector<4xf32>
  %r = vector.extract %v[0] : f32 from vector<4xf32>
  return %r : f32
}
// -----
// replace: %p : memref => %p {in_bounds = [true]} : memref
// =====
// A delinearization is given a basis that may be 0.
func.func @f(%i: index, %n: index) -> index {
  return %i : index
}
// -----
// replace: return %i => %a:2 = affine.delinearize_index %i into (%n) : index, index return %i
// -----
// replace: return %i => %a = affine.apply affine_map<(d)[s] -> (d mod s)>(%i)[%n] return %i
