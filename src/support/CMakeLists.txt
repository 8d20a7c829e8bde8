weft_layer(support fmt::fmt-header-only Threads::Threads)
weft_precompile(weft_support ${WEFT_STANDARD_HEADERS})
