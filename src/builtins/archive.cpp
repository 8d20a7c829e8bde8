#include "builtins/archive.hpp"

#include <cstdint>
#include <cstring>

namespace weft::builtins {
namespace {

// An archive is a count, that many entries sorted by symbol, and the bytes that they refer to.
using Count = std::uint32_t;

struct Slice {
    std::uint32_t offset;
    std::uint32_t size;

    [[nodiscard]] std::string_view of(std::string_view bytes) const { return bytes.substr(offset, size); }
};

struct Entry {
    Slice symbol;
    Slice chunk;
};

constexpr std::size_t entryOffset(std::size_t index) {
    return sizeof(Count) + index * sizeof(Entry);
}

template <typename T>
T readAt(std::string_view bytes, std::size_t offset) {
    T value;
    std::memcpy(&value, &bytes[offset], sizeof value);
    return value;
}

} // namespace

std::string Archive::write(const Definitions& definitions) {
    std::string bytes(entryOffset(definitions.size()), '\0');
    const auto append = [&](std::string_view data) {
        const Slice slice{static_cast<std::uint32_t>(bytes.size()), static_cast<std::uint32_t>(data.size())};
        bytes += data;
        return slice;
    };

    // The names come first and together, so that a search touches few pages.
    std::map<std::string_view, Slice> symbols;
    for (const auto& [symbol, chunk] : definitions)
        symbols[symbol] = append(symbol);

    std::map<const char*, Slice> chunks;
    Count count = 0;
    for (const auto& [symbol, chunk] : definitions) {
        if (!chunks.contains(chunk.data()))
            chunks[chunk.data()] = append(chunk);
        const Entry entry{symbols[symbol], chunks[chunk.data()]};
        std::memcpy(&bytes[entryOffset(count++)], &entry, sizeof entry);
    }
    std::memcpy(bytes.data(), &count, sizeof count);
    return bytes;
}

std::string_view Archive::find(std::string_view symbol) const {
    Count first = 0;
    auto end = readAt<Count>(bytes_, 0);
    while (first < end) {
        const Count middle = (first + end) / 2;
        const auto entry = readAt<Entry>(bytes_, entryOffset(middle));
        const int order = entry.symbol.of(bytes_).compare(symbol);
        if (order == 0)
            return entry.chunk.of(bytes_);
        if (order < 0)
            first = middle + 1;
        else
            end = middle;
    }
    return {};
}

Definitions Archive::definitions() const {
    Definitions definitions;
    for (Count index = 0; index < readAt<Count>(bytes_, 0); ++index) {
        const auto entry = readAt<Entry>(bytes_, entryOffset(index));
        definitions.emplace(entry.symbol.of(bytes_), entry.chunk.of(bytes_));
    }
    return definitions;
}

} // namespace weft::builtins
