# A part of libweft.so, which only the weft command calls.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(weft PRIVATE ${sources})
