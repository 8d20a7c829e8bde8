// A sequence of numbers and texts as bytes. A number is 8 bytes, least significant first; a text is its length as a
// number, then its bytes.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

class RecordWriter {
public:
    RecordWriter& add(std::uint64_t number) {
        bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
        return *this;
    }

    RecordWriter& add(std::string_view text) {
        add(text.size());
        bytes_ += text;
        return *this;
    }

    [[nodiscard]] const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

/// Reading past the end throws std::out_of_range.
class RecordReader {
public:
    explicit RecordReader(std::string_view bytes) : rest_(bytes) {}

    std::uint64_t number() {
        std::uint64_t value = 0;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }

    std::string_view text() { return take(number()); }

    [[nodiscard]] bool atEnd() const { return rest_.empty(); }

private:
    std::string_view take(std::uint64_t bytes) {
        if (bytes > rest_.size())
            throw std::out_of_range("a record ends early");
        const std::string_view taken = rest_.substr(0, bytes);
        rest_.remove_prefix(bytes);
        return taken;
    }

    std::string_view rest_;
};

/// The text whose record starts at `bytes`, which must be sound.
inline std::string_view textAt(const void* bytes) {
    const auto* start = static_cast<const char*>(bytes);
    return {start + sizeof(std::uint64_t), RecordReader({start, sizeof(std::uint64_t)}).number()};
}

} // namespace weft
