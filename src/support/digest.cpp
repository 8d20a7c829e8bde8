#include "support/digest.hpp"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace weft {
namespace {

constexpr std::size_t digestBytes = sizeof(XXH128_canonical_t);

} // namespace

std::string digest(std::string_view bytes) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
    return {reinterpret_cast<const char*>(canonical.digest), digestBytes};
}

std::string hexDigest(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string seal(std::string bytes) {
    bytes += digest(bytes);
    return bytes;
}

std::optional<std::string_view> unseal(std::string_view sealed) {
    if (sealed.size() < digestBytes)
        return std::nullopt;
    const std::string_view bytes = sealed.substr(0, sealed.size() - digestBytes);
    return sealed.ends_with(digest(bytes)) ? std::optional(bytes) : std::nullopt;
}

} // namespace weft
