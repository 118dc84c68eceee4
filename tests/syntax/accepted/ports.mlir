// Right: no error: the op is of an unknown dialect.
hw.module.extern @Ext(in %a : i1, out b : i1)
calyx.primitive @add(%left: i32, %right: i32) -> (%out: i32)
hw.module.generated @Ram, @Schema(in %clock : i1, in %a : i4)
