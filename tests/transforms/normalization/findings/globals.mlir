#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
memref.global @blob : memref<8xf32, #tiles> = dense_resource<blob>
//| normalization-blocked at memref.global: @blob cannot be normalized: memref.global gives it values that cannot be rearranged (line 2)
//|   line 2: memref.global gives @blob values that cannot be rearranged
//| non-normalizable-op at memref.global: memref.global keeps @blob from being normalized: only a dense list of scalars, up to 65,536 with padding, can be rearranged
//|   line 2: @blob keeps its layout
memref.global @spread : memref<2xi32, strided<[2]>> = dense<[1, 2]>
//| normalization-blocked at memref.global: @spread cannot be normalized: memref.global gives it values that cannot be rearranged (line 3)
//|   line 3: memref.global gives @spread values that cannot be rearranged
//| non-normalizable-op at memref.global: memref.global keeps @spread from being normalized: with a strided layout, MLIR does not say which element each value belongs to
//|   line 3: @spread keeps its layout
memref.global @free : memref<6xf32, #tiles>
//| normalizable-memref at memref.global: @free can be normalized to memref<2x4xf32>: [i] goes to [i floordiv 4, i mod 4]; 2 of its 8 elements (8 B) are padding
//|   line 4: normalizing changes the public type of @free
