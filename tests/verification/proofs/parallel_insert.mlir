// The op that ends a region may do its work in a region of its own.
func.func @f(%t: tensor<4xf32>, %o: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%s = %o) -> (tensor<4xf32>) {
    %j = affine.apply affine_map<(d0) -> (3 - d0)>(%i)
    %e = tensor.extract_slice %t[%i] [1] [1] : tensor<4xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %e into %s[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}
// -----
// replace: into %s[%i] => into %s[%j]
// ^ unproven
// -----
// replace: %j = affine.apply => %unused = affine.apply
// ^ equivalent
