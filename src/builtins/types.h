// Lists of types, for functions that are written once and defined for each.
#pragma once

#include "numeric/overloads.h"

// Each calls F(type, least value, greatest value, ...).
#define FOR_EACH_NARROW_INTEGER(F, ...)                                                                                \
    F(char, CHAR_MIN, CHAR_MAX, __VA_ARGS__)                                                                           \
    F(uchar, 0, UCHAR_MAX, __VA_ARGS__) F(short, SHRT_MIN, SHRT_MAX, __VA_ARGS__) F(ushort, 0, USHRT_MAX, __VA_ARGS__)
#define FOR_EACH_WIDE_INTEGER(F, ...)                                                                                  \
    F(int, INT_MIN, INT_MAX, __VA_ARGS__)                                                                              \
    F(uint, 0, UINT_MAX, __VA_ARGS__) F(long, LONG_MIN, LONG_MAX, __VA_ARGS__) F(ulong, 0, ULONG_MAX, __VA_ARGS__)
#define FOR_EACH_REAL(F, ...)                                                                                          \
    F(half, -INFINITY, INFINITY, __VA_ARGS__)                                                                          \
    F(float, -INFINITY, INFINITY, __VA_ARGS__) F(double, -INFINITY, INFINITY, __VA_ARGS__)
#define FOR_EACH_INTEGER(...) FOR_EACH_NARROW_INTEGER(__VA_ARGS__) FOR_EACH_WIDE_INTEGER(__VA_ARGS__)
#define FOR_EACH_SCALAR(...) FOR_EACH_INTEGER(__VA_ARGS__) FOR_EACH_REAL(__VA_ARGS__)

#define TYPE_ONLY(T, least, greatest, F) F(T)
/// Calls F(type) for each type of a list such as FOR_EACH_SCALAR.
#define TYPES_OF(list, F) list(TYPE_ONLY, F)
