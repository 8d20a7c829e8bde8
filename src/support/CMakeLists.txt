weft_layer(support fmt::fmt-header-only Threads::Threads)
