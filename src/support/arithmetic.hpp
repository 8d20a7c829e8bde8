#pragma once

#include <cstddef>
#include <limits>

namespace weft {

constexpr std::size_t divideUp(std::size_t value, std::size_t divisor) {
    return value == 0 ? 0 : (value - 1) / divisor + 1;
}

constexpr std::size_t roundUp(std::size_t value, std::size_t multiple) {
    return divideUp(value, multiple) * multiple;
}

// Sizes come from the application. These stop at the largest size, which then fails any check against a limit.

constexpr std::size_t cappedSum(std::size_t a, std::size_t b) {
    std::size_t sum = 0;
    return __builtin_add_overflow(a, b, &sum) ? std::numeric_limits<std::size_t>::max() : sum;
}

constexpr std::size_t cappedProduct(std::size_t a, std::size_t b) {
    std::size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::size_t>::max() : product;
}

} // namespace weft
