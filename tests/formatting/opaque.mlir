// MLIR keeps the inside of an unregistered dialect's types and attributes as text.
#table = #npu.table<a ,b,   
      c=d>
func.func @f(%a: !npu<"a ,b">,%b: !npu.tile< 4 ,(x->y) >) {
%0="npu.a"(%a){x=#npu.x<{a=1 ,b=[ 2 ]}>,y="a  ,b"}:(!npu<"a ,b">)->!npu.s<a ,{b=1}>
return
}
func.func @g() {
%0="npu.a"():()->!npu.s<a ,{
      npu.b  ,   
  %x=npu.c
    }>
return
}
func.func @h() -> !npu.s<a {
      npu.b  ,   
    }> {
%0="npu.a"():()->!npu.s<a {
      npu.b  ,   
    }>
return %0:!npu.s<a {
      npu.b  ,   
    }>
}
func.func @i(%a: tensor<4xf32,#npu.encoding<a ,b>>) {
%1="npu.a"():()->!npu.s<({
     %x=npu.c
 })>
return
}
