#map=affine_map< (d0,d1)[ s0 ]->(d0+s0*2,-d1 floordiv  4 -1) >
#set = affine_set<(d0):(d0-1>=0,d0 mod 2==0)>
  memref.global  "private" constant @w:memref<2xf32,1>=dense<[1.0,2.0]>{alignment=64:i64}
func.func @f ( %a : memref<?x8xf32,strided<[8,1],offset:?>>{llvm.noalias},%n:index )->(f32,f32){
	%c=arith.constant  - 1.0e-3:f32   
%r : 2=affine.for %i=0 to%n step 2 iter_args (%x=%c,%y=%c)->(f32,f32){
%v=affine.load %a [ %i+1,symbol (%n)* -2 ]:memref<?x8xf32,strided<[8,1],offset:?>>    // a  comment
affine.if #set (%i){
}else{
affine.parallel(%j)=(0)to(min (4,%n)){
}
}
   
          // On its own.  
affine.yield %v,%y:f32,f32
}
%l=affine.linearize_index[%n,%n]by(2,4):index
%t=memref.alloc (%n):memref<?xf32>
%s=memref.subview %t[1][2][1]:memref<?xf32>to memref<2xf32,strided<[1],offset:1>>
%e=memref.expand_shape %t [[0,1]]   output_shape [%n,2]:memref<?xf32> into memref<?x2xf32>
%g="arith.addf" (%c,%c)<{fastmath=#arith.fastmath<none>}>:(f32,f32)->f32
cf.br ^next (%g:f32)
    ^next (%z : f32) :
return %r#0,%z:f32,f32
}
