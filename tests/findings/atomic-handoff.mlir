// @main returns 42 after `fix` too: an atomic orders other memory.
memref.global "private" @data : memref<1xi32> = dense<0>
memref.global "private" @flag : memref<1xi32> = dense<0>
func.func @reader() -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %data = memref.get_global @data : memref<1xi32>
  %flag = memref.get_global @flag : memref<1xi32>
  affine.store %one, %data[0] : memref<1xi32>
  %r = memref.atomic_rmw assign %one, %flag[%c0] : (i32, memref<1xi32>) -> i32
  scf.while : () -> () {
    %f = memref.atomic_rmw addi %z, %flag[%c0] : (i32, memref<1xi32>) -> i32
    %wait = arith.cmpi ne, %f, %two : i32
    scf.condition(%wait)
  } do {
    scf.yield
  }
  %v = affine.load %data[0] : memref<1xi32>
  return %v : i32
}
func.func @writer(%p: !llvm.ptr) -> !llvm.ptr {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %new = arith.constant 42 : i32
  %data = memref.get_global @data : memref<1xi32>
  %flag = memref.get_global @flag : memref<1xi32>
  scf.while : () -> () {
    %f = memref.atomic_rmw addi %z, %flag[%c0] : (i32, memref<1xi32>) -> i32
    %wait = arith.cmpi ne, %f, %one : i32
    scf.condition(%wait)
  } do {
    scf.yield
  }
  affine.store %new, %data[0] : memref<1xi32>
  %r = memref.atomic_rmw assign %two, %flag[%c0] : (i32, memref<1xi32>) -> i32
  return %p : !llvm.ptr
}
func.func private @pthread_create(!llvm.ptr, !llvm.ptr, (!llvm.ptr) -> !llvm.ptr, !llvm.ptr) -> i32
func.func private @pthread_join(i64, !llvm.ptr) -> i32
func.func @main() -> i32 {
  %n = llvm.mlir.constant(1 : i64) : i64
  %t = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %w = func.constant @writer : (!llvm.ptr) -> !llvm.ptr
  %e = func.call @pthread_create(%t, %null, %w, %null) : (!llvm.ptr, !llvm.ptr, (!llvm.ptr) -> !llvm.ptr, !llvm.ptr) -> i32
  %v = func.call @reader() : () -> i32
  %id = llvm.load %t : !llvm.ptr -> i64
  %j = func.call @pthread_join(%id, %null) : (i64, !llvm.ptr) -> i32
  return %v : i32
}
