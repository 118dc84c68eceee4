// What instrumented programs and their drivers call.

func.func private @printI64(i64)
func.func private @printNewline()

// Indexed by: 0 the hash being built, 1 memory faults, 2 words of the arena in use,
// 3 whether parallel loops run backwards, 4 how the kernel ended, 5 whether memory that is
// declared distinct overlaps, and 6 and 7 the addresses at which the shared global starts and ends.
memref.global "private" @registers : memref<8xi64> = dense<0>
memref.global "private" @arena : memref<1048576xi64> = uninitialized

func.func private @get(%register: index) -> i64 {
  %registers = memref.get_global @registers : memref<8xi64>
  %value = memref.load %registers[%register] : memref<8xi64>
  return %value : i64
}

func.func private @set(%register: index, %value: i64) {
  %registers = memref.get_global @registers : memref<8xi64>
  memref.store %value, %registers[%register] : memref<8xi64>
  return
}

// Prints a register and clears it.
func.func private @report(%register: index) {
  %zero = arith.constant 0 : i64
  %value = call @get(%register) : (index) -> i64
  call @printI64(%value) : (i64) -> ()
  call @printNewline() : () -> ()
  call @set(%register, %zero) : (index, i64) -> ()
  return
}

func.func private @mix(%bits: i32) {
  %hash = arith.constant 0 : index
  %odd = arith.constant 6364136223846793005 : i64
  %old = call @get(%hash) : (index) -> i64
  %wide = arith.extui %bits : i32 to i64
  %salted = arith.addi %wide, %odd : i64
  %joined = arith.xori %old, %salted : i64
  %new = arith.muli %joined, %odd : i64
  call @set(%hash, %new) : (index, i64) -> ()
  return
}

func.func private @fault_unless(%fine: i1) {
  %faults = arith.constant 1 : index
  %one = arith.constant 1 : i64
  scf.if %fine {
  } else {
    func.call @set(%faults, %one) : (index, i64) -> ()
  }
  return
}

func.func private @within(%index: index, %limit: index) -> index {
  %zero = arith.constant 0 : index
  %above = arith.cmpi sge, %index, %zero : index
  %below = arith.cmpi slt, %index, %limit : index
  %inside = arith.andi %above, %below : i1
  call @fault_unless(%inside) : (i1) -> ()
  %harmless = arith.select %inside, %index, %zero : index
  return %harmless : index
}

func.func private @locate_global(%start: index, %bytes: index) {
  %start_register = arith.constant 6 : index
  %end_register = arith.constant 7 : index
  %end = arith.addi %start, %bytes : index
  %start_word = arith.index_cast %start : index to i64
  %end_word = arith.index_cast %end : index to i64
  call @set(%start_register, %start_word) : (index, i64) -> ()
  call @set(%end_register, %end_word) : (index, i64) -> ()
  return
}

// Notes it if two ranges of addresses overlap.
func.func private @expect_apart(%start: index, %end: index, %other_start: index, %other_end: index) {
  %overlap = arith.constant 5 : index
  %one = arith.constant 1 : i64
  %last_start = arith.maxsi %start, %other_start : index
  %first_end = arith.minsi %end, %other_end : index
  %overlaps = arith.cmpi slt, %last_start, %first_end : index
  scf.if %overlaps {
    func.call @set(%overlap, %one) : (index, i64) -> ()
  }
  return
}

func.func private @expect_apart_from_global(%start: index, %end: index) {
  %start_register = arith.constant 6 : index
  %end_register = arith.constant 7 : index
  %start_word = call @get(%start_register) : (index) -> i64
  %end_word = call @get(%end_register) : (index) -> i64
  %global_start = arith.index_cast %start_word : i64 to index
  %global_end = arith.index_cast %end_word : i64 to index
  call @expect_apart(%start, %end, %global_start, %global_end) : (index, index, index, index) -> ()
  return
}

// A kernel that ends early jumps back to its driver, so that the rest of the batch still runs.
llvm.func @_setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @_longjmp(!llvm.ptr, i32)
llvm.mlir.global internal @resumption(dense<0> : tensor<128xi64>) : !llvm.array<128 x i64>

// Endings: 0 a return, 1 a trap, 2 a failed assertion, and from 256 on an exit with its status.
func.func private @end_unless(%goes_on: i1, %how: i64) {
  %ending = arith.constant 4 : index
  %one = arith.constant 1 : i32
  scf.if %goes_on {
  } else {
    func.call @set(%ending, %how) : (index, i64) -> ()
    %resumption = llvm.mlir.addressof @resumption : !llvm.ptr
    llvm.call @_longjmp(%resumption, %one) : (!llvm.ptr, i32) -> ()
  }
  return
}

func.func private @exit.stand_in(%status: i32) {
  %false = arith.constant false
  %base = arith.constant 256 : i64
  %wide = arith.extui %status : i32 to i64
  %how = arith.addi %base, %wide : i64
  call @end_unless(%false, %how) : (i1, i64) -> ()
  return
}

func.func private @reorder(%turn: index, %lower: index, %upper: index, %step: index) -> index {
  %order = arith.constant 3 : index
  %one = arith.constant 1 : index
  %setting = call @get(%order) : (index) -> i64
  %backwards = arith.trunci %setting : i64 to i1
  %top = arith.subi %upper, %one : index
  %remaining = arith.subi %top, %turn : index
  %slack = arith.remsi %remaining, %step : index
  %whole_steps = arith.subi %remaining, %slack : index
  %mirrored = arith.addi %lower, %whole_steps : index
  %chosen = arith.select %backwards, %mirrored, %turn : index
  return %chosen : index
}

// The arena never reuses a block within a call, so a misused buffer cannot harm another
// program of the batch. A block is its length in words, its freed flag, then its data.
func.func private @paint(%block: index, %word: i64) {
  %one = arith.constant 1 : index
  %header = arith.constant 2 : index
  %arena = memref.get_global @arena : memref<1048576xi64>
  %stored = memref.load %arena[%block] : memref<1048576xi64>
  %length = arith.index_cast %stored : i64 to index
  %start = arith.addi %block, %header : index
  %end = arith.addi %block, %length : index
  scf.for %at = %start to %end step %one {
    memref.store %word, %arena[%at] : memref<1048576xi64>
  }
  return
}

llvm.func internal @malloc(%bytes: i64) -> !llvm.ptr {
  %one = arith.constant 1 : index
  %in_use = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %header = arith.constant 2 : i64
  %overhead = arith.constant 3 : i64
  %word_bytes = arith.constant 8 : i64
  %fresh = arith.constant 0x4B5A5A5B4B5A5A5B : i64
  %arena = memref.get_global @arena : memref<1048576xi64>
  %used = func.call @get(%in_use) : (index) -> i64
  %words = arith.divui %bytes, %word_bytes : i64
  %length = arith.addi %words, %overhead : i64
  %now_used = arith.addi %used, %length : i64
  func.call @set(%in_use, %now_used) : (index, i64) -> ()
  %block = arith.index_cast %used : i64 to index
  %flag = arith.addi %block, %one : index
  memref.store %length, %arena[%block] : memref<1048576xi64>
  memref.store %zero, %arena[%flag] : memref<1048576xi64>
  func.call @paint(%block, %fresh) : (index, i64) -> ()
  %base = memref.extract_aligned_pointer_as_index %arena : memref<1048576xi64> -> index
  %base_address = arith.index_cast %base : index to i64
  %data = arith.addi %used, %header : i64
  %offset = arith.muli %data, %word_bytes : i64
  %address = arith.addi %base_address, %offset : i64
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  llvm.return %pointer : !llvm.ptr
}

llvm.func internal @free(%pointer: !llvm.ptr) {
  %one = arith.constant 1 : index
  %word_bytes = arith.constant 8 : index
  %zero = arith.constant 0 : i64
  %freed = arith.constant 0x4CA5A5A54CA5A5A5 : i64
  %arena = memref.get_global @arena : memref<1048576xi64>
  %base = memref.extract_aligned_pointer_as_index %arena : memref<1048576xi64> -> index
  %bits = llvm.ptrtoint %pointer : !llvm.ptr to i64
  %address = arith.index_cast %bits : i64 to index
  %offset = arith.subi %address, %base : index
  %data = arith.divui %offset, %word_bytes : index
  %flag = arith.subi %data, %one : index
  %block = arith.subi %flag, %one : index
  %state = memref.load %arena[%flag] : memref<1048576xi64>
  %live = arith.cmpi eq, %state, %zero : i64
  func.call @fault_unless(%live) : (i1) -> ()
  memref.store %freed, %arena[%flag] : memref<1048576xi64>
  func.call @paint(%block, %freed) : (index, i64) -> ()
  llvm.return
}

// Empties the arena, and faults if a freed block was written to.
func.func private @sweep() {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %in_use = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %arena = memref.get_global @arena : memref<1048576xi64>
  %used = call @get(%in_use) : (index) -> i64
  %top = arith.index_cast %used : i64 to index
  %last = scf.while (%next = %first) : (index) -> index {
    %more = arith.cmpi ult, %next, %top : index
    scf.condition(%more) %next : index
  } do {
  ^body(%block: index):
    %stored = memref.load %arena[%block] : memref<1048576xi64>
    %length = arith.index_cast %stored : i64 to index
    %end = arith.addi %block, %length : index
    %flag = arith.addi %block, %one : index
    %state = memref.load %arena[%flag] : memref<1048576xi64>
    %is_freed = arith.cmpi ne, %state, %zero : i64
    scf.if %is_freed {
      scf.for %at = %flag to %end step %one {
        %word = memref.load %arena[%at] : memref<1048576xi64>
        %untouched = arith.cmpi eq, %word, %state : i64
        func.call @fault_unless(%untouched) : (i1) -> ()
      }
    }
    scf.yield %end : index
  }
  call @set(%in_use, %zero) : (index, i64) -> ()
  return
}
