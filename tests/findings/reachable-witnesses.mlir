// Each of these would race, or stray, only for values that it cannot have.
func.func @clamped(%a: memref<?xf32>, %k: index) {
  %n = affine.min affine_map<()[s0] -> (s0, 64)>()[%k]
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  return
}
func.func @remainder(%a: memref<?xf32>, %k: index) {
  %c64 = arith.constant 64 : index
  %n = arith.remui %k, %c64 : index
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  return
}
func.func @asserted(%a: memref<?xf32>, %n: index) {
  %c64 = arith.constant 64 : index
  %fits = arith.cmpi sle, %n, %c64 : index
  cf.assert %fits, "too long"
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  return
}
func.func private @only_called_with_8(%a: memref<?xf32>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  return
}
func.func @caller(%a: memref<?xf32>) {
  %c8 = arith.constant 8 : index
  call @only_called_with_8(%a, %c8) : (memref<?xf32>, index) -> ()
  return
}
func.func @bounded_by_another_nest(%a: memref<?xf32>, %b: memref<64xf32>, %n: index, %x: f32) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    affine.store %x, %b[%i] : memref<64xf32>
  }
  return
}
func.func @never_runs(%a: memref<8xf32>, %k: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %n = arith.minsi %k, %c0 : index
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i - 1] : memref<8xf32>
  }
  return
}
func.func private @exit(i32)
func.func @leaves_first(%a: memref<8xi32>, %code: i32) {
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 10 {
    %past = arith.cmpi sge, %i, %c8 : index
    scf.if %past {
      func.call @exit(%code) : (i32) -> ()
    }
    affine.store %code, %a[%i] : memref<8xi32>
  }
  return
}
// These do, and the example is a value that they can have.
func.func @any_length(%a: memref<?xf32>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
  // ^ parallel-race: iterations of this parallel loop race: iteration %i = 0 writes %a[64] (line 75), and iteration %i = 64 reads it (line 74), when %n = 65
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 64] : memref<?xf32>
  }
  return
}
func.func @whatever_the_length(%a: memref<8xf32>, %k: index, %m: index, %x: f32) {
  %n = arith.muli %k, %m : index
  affine.parallel (%i) = (0) to (symbol(%n)) {
  // ^ parallel-race: iterations of this parallel loop race: iteration %i = 0 writes %a[0] (line 82), and iteration %i = 1 writes it (line 82), when %n = 2
    affine.store %x, %a[0] : memref<8xf32>
  }
  return
}
func.func @at_least_four(%k: index, %out: memref<?xf32>) {
  %c4 = arith.constant 4 : index
  %n = arith.maxsi %k, %c4 : index
  %t = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    %v = affine.load %t[%i] : memref<?xf32>
    // ^ uninitialized-read: iteration %i = 0 reads %t[0], which nothing has written, when %n = 4
    affine.store %v, %out[%i] : memref<?xf32>
  }
  return
}
// A byte holds at most 127, so the first loop cannot race and the second can.
func.func @narrow_length(%a: memref<?xf32>, %length: i8) {
  %n = arith.index_cast %length : i8 to index
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 127] : memref<?xf32>
  }
  return
}
func.func @just_wide_enough(%a: memref<?xf32>, %length: i8) {
  %n = arith.index_cast %length : i8 to index
  affine.parallel (%i) = (0) to (symbol(%n)) {
  // ^ parallel-race: iterations of this parallel loop race: iteration %i = 0 writes %a[126] (line 109), and iteration %i = 126 reads it (line 108), when %n = 127
    %v = affine.load %a[%i] : memref<?xf32>
    affine.store %v, %a[%i + 126] : memref<?xf32>
  }
  return
}
