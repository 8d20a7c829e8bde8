weft_layer(support weft_fmt Threads::Threads)
weft_precompile(weft_support ${WEFT_STANDARD_HEADERS})
