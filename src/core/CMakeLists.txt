weft_layer(core weft_compiler)
weft_precompile_standard(weft_core)
