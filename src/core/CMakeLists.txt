weft_layer(core weft_compiler)
