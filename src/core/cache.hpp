// The disk cache, which maps a key of any length to bytes. Any number of threads and processes may share it.
// Entries belong to one build of Weft. A cache that is off, damaged, full or read-only just misses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::core::cache {

std::optional<std::string> load(std::string_view key);

/// Replaces any entry with the same key.
void store(std::string_view key, std::string_view bytes);

struct Usage {
    /// Empty if the cache is off.
    std::string folder;
    /// False if the folder is passed over because someone else could write to it.
    bool trusted;
    std::size_t entries;
    std::uint64_t bytes;
    std::uint64_t limit;
};

Usage usage();

/// Throws if an entry cannot be removed.
void clear();

} // namespace weft::core::cache
