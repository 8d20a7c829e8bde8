// printf: a kernel appends a record for each call, and the host formats them.
//
// A record is a series of 32-bit words: its size in bytes, then the format and each argument as a PrintfTag and the
// value's bytes, padded to a word. Strings are copied with their terminator, so a record needs nothing else.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace llvm {
class Module;
} // namespace llvm

namespace weft::compiler {

struct PrintfTag {
    enum Kind : std::uint8_t { Integer, Real, String };
    Kind kind;
    std::uint8_t elementBytes;
    std::uint16_t elements;
};

/// One conversion of a format: %[flags][width][.precision][vN][length]specifier.
struct Conversion {
    std::string_view text; ///< All of it.
    std::string_view flags;
    std::string_view width;                    ///< Digits, "*" or nothing.
    std::optional<std::string_view> precision; ///< The same.
    std::string_view length;
    char specifier = 0; ///< Zero if the format ends early.
};

/// Parses the conversion that starts `format`, with its percent sign.
Conversion parseConversion(std::string_view format);

/// Replaces each call to printf with code that appends a record.
void lowerPrintf(llvm::Module& module);

/// The text that `records` stand for. It stops at one that a stray write has damaged.
std::string formatRecords(std::span<const std::byte> records);

} // namespace weft::compiler
