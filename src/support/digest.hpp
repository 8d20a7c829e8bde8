// XXH3's 128-bit hash. It tells contents apart and finds damage; it is no defence against forgery.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft {

/// The digest as 16 bytes, most significant first.
std::string digest(std::string_view bytes);

/// The digest as 32 hexadecimal digits.
std::string hexDigest(std::string_view bytes);

/// `bytes`, followed by their digest.
std::string seal(std::string bytes);

/// What was sealed, unless it has been altered or cut short.
std::optional<std::string_view> unseal(std::string_view sealed);

} // namespace weft
