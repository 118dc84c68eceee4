#a = affine_map<(d0) -> (d0 +)>
//~ syntax-error at `#a`: after `(d0) -> (d0 +`: expected an affine expression, found `)`; the form is `affine_map<(d0)[s0] -> (d0 + s0)>`
#b = affine_map<(d0) -> (d1)>
//~ syntax-error at `#b`: `d1` is neither a dim nor a symbol of this map
#c = affine_map<(d0, d0) -> (d0)>
//~ syntax-error at `#c`: this map gives two of its variables the same name
#d = affine_set<(d0) : (d0 > 0)>
//~ syntax-error at `#d`: a constraint compares with `>=`, `<=` or `==`

// -----

func.func private @a(memref<8>)
//~ syntax-error at `memref<8>`: `memref<8>` has no element type, as in `memref<8xf32>`
func.func private @b(memref<8xf33>)
//~ syntax-error at `memref<8xf33>`: `f33` is not a type
func.func private @c(vector<?xf32>)
//~ syntax-error at `vector<?xf32>`: a vector has fixed sizes, as in `vector<8xf32>`
func.func private @d(memref<8xf32, strided<1>>)
//~ syntax-error at `memref<8xf32, strided<1>>`: expected strides, as in `strided<[8, 1], offset: 0>`
func.func private @e(memref<8xf32, 1.0>)
//~ syntax-error at `memref<8xf32, 1.0>`: expected a layout or a memory space after the comma

// -----

"some.op"() {a = 1 b = 2} : () -> ()
//~ syntax-error at `1 b = 2`: expected an attribute's value, such as `1 : i64` or `"text"`, found `1 b = 2`
"some.op"() {a = 1, a = 2} : () -> ()
//~ syntax-error at `a`: the attribute `a` is given twice
"some.op"() {a = dense<[1,, 2]> : vector<2xi8>} : () -> ()
//~ syntax-error at `dense<[1,, 2]> : vector<2xi8>`: expected one element or a list of them, as in `dense<[1.0, 2.0]>`
"some.op"() {a = dens<1> : vector<2xi8>} : () -> ()
//~ syntax-error at `dens<1> : vector<2xi8>`: unknown attribute `dens<...>`; a dialect's own starts with `#`
"some.op"() : () -> () loc("a.c":)
//~ syntax-error at `loc("a.c":)`: expected a location, such as `loc("file.c":3:12)` or `loc(unknown)`

// -----

func.func @f() {
  #inner = 1
//~ syntax-error at `#inner`: an alias can only be defined at the top level of the file
  return
}
