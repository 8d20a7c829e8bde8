weft_layer(cpu_codegen weft_core weft_compiler)
target_precompile_headers(weft_cpu_codegen REUSE_FROM weft_compiler)
target_compile_options(weft_cpu_codegen PRIVATE "$<TARGET_PROPERTY:weft_compiler,COMPILE_OPTIONS>")
