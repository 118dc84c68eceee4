// Right: no error: an op of an unknown dialect may name ports, with or without a body.
firrtl.extmodule @Sensor(in %reset: !firrtl.uint<1>, out %level: !firrtl.uint<8>)
handshake.func private @sink(%token: none, %data: i32, ...) -> none
hw.module @Wire(in %from : i8, out to : i8) {
  hw.output %from : i8
}
