#include "compiler/program/printf.hpp"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstring>

namespace weft::compiler {
namespace {

/// Wider fields than any table needs are cut to this, so that one call cannot ask for gigabytes.
constexpr int maxWidth = 1 << 16;
constexpr std::size_t usualRoom = 64;

/// Kernels print the same whatever locale the host has set.
class PlainLocale {
public:
    PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(plain_)) {}
    ~PlainLocale() {
        uselocale(previous_);
        freelocale(plain_);
    }
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;

private:
    locale_t plain_;
    locale_t previous_;
};

struct PrintedValue {
    PrintfTag tag;
    std::string_view bytes;

    [[nodiscard]] std::uint64_t bits(unsigned element) const {
        std::uint64_t value = 0;
        std::memcpy(&value, bytes.data() + std::size_t{element} * tag.elementBytes, tag.elementBytes);
        return value;
    }

    [[nodiscard]] double real(unsigned element) const {
        const std::uint64_t value = bits(element);
        switch (tag.elementBytes) {
        case 2: return llvm::APFloat(llvm::APFloat::IEEEhalf(), llvm::APInt(16, value)).convertToDouble();
        case 4: return std::bit_cast<float>(static_cast<std::uint32_t>(value));
        default: return std::bit_cast<double>(value);
        }
    }
};

class ArgumentReader {
public:
    explicit ArgumentReader(std::string_view fields) : rest_(fields) {}

    std::optional<PrintedValue> next() {
        PrintedValue argument{};
        if (rest_.size() < sizeof argument.tag)
            return std::nullopt;
        std::memcpy(&argument.tag, rest_.data(), sizeof argument.tag);
        rest_.remove_prefix(sizeof argument.tag);
        const bool isString = argument.tag.kind == PrintfTag::String;
        const std::size_t size =
            isString ? rest_.find('\0') : std::size_t{argument.tag.elementBytes} * argument.tag.elements;
        if (size > rest_.size() || argument.tag.elementBytes == 0 || argument.tag.elementBytes > 8)
            return std::nullopt;
        argument.bytes = rest_.substr(0, size);
        rest_.remove_prefix(std::min<std::size_t>(llvm::alignTo(size + (isString ? 1 : 0), 4), rest_.size()));
        return argument;
    }

    /// The value of a width or precision, which "*" takes from the arguments.
    int number(std::string_view text) {
        int value = text.empty() ? 0 : maxWidth;
        if (text != "*")
            std::from_chars(text.data(), text.data() + text.size(), value);
        else if (const auto argument = next(); argument && argument->tag.elements != 0 && !argument->bytes.empty())
            value = static_cast<int>(argument->bits(0));
        return std::clamp(value, -maxWidth, maxWidth);
    }

private:
    std::string_view rest_;
};

/// Formats values for one conversion with the C library.
class Field {
public:
    Field(const Conversion& conversion, ArgumentReader& reader)
        : conversion_(conversion), width_(reader.number(conversion.width)),
          precision_(conversion.precision ? reader.number(*conversion.precision) : -1) {}

    void append(const PrintedValue& argument, std::string& out) const {
        if (argument.tag.kind == PrintfTag::String) {
            if (conversion_.flags.empty())
                pad(out, argument.bytes.substr(0, precision_ < 0 ? std::string_view::npos : precision_));
            else
                print(out, "s", precision_, std::string(argument.bytes).c_str());
            return;
        }
        for (unsigned element = 0; element < argument.tag.elements; ++element) {
            if (element != 0)
                out += ',';
            appendElement(argument, element, out);
        }
    }

private:
    void appendElement(const PrintedValue& argument, unsigned element, std::string& out) const {
        const char specifier = conversion_.specifier;
        const unsigned bitCount = integerBits(argument.tag);
        const std::uint64_t bits = argument.bits(element);
        if (specifier == 'd' || specifier == 'i') {
            const long long value = llvm::SignExtend64(bits, bitCount);
            if (precision_ >= 0 || !printPlain(out, value))
                print(out, "lld", precision_, value);
        } else if (std::strchr("ouxX", specifier) != nullptr) {
            const unsigned long long value = bits & llvm::maskTrailingOnes<std::uint64_t>(bitCount);
            if (specifier != 'u' || precision_ >= 0 || !printPlain(out, value))
                print(out, std::string("ll") + specifier, precision_, value);
        } else if (specifier == 'c') {
            print(out, "c", -1, static_cast<int>(bits));
        } else if (specifier == 'p' || specifier == 's') {
            print(out, "s", -1, ("0x" + llvm::utohexstr(bits, true, 16)).c_str());
        } else {
            // The sign of a NaN depends on the instruction that made it.
            const double given = argument.real(element);
            const double value = std::isnan(given) ? std::fabs(given) : given;
            if (specifier != 'f' || !printPlain(out, value, std::chars_format::fixed, precision_ < 0 ? 6 : precision_))
                print(out, std::string(1, specifier), precision_, value);
        }
    }

    /// A long without its `l` prints whole, since dropping its top half would help nobody.
    [[nodiscard]] unsigned integerBits(const PrintfTag& tag) const {
        if (conversion_.length == "hh")
            return 8;
        return conversion_.length == "h" ? 16 : tag.elementBytes * 8;
    }

    void pad(std::string& out, std::string_view text) const {
        const std::size_t gap = std::max(std::abs(width_) - static_cast<int>(text.size()), 0);
        out.append(width_ > 0 ? gap : 0, ' ').append(text).append(width_ < 0 ? gap : 0, ' ');
    }

    /// For the commonest conversions, to_chars gives printf's text in a fraction of its time. False if it cannot.
    template <typename... Arguments>
    bool printPlain(std::string& out, Arguments... arguments) const {
        if (!conversion_.flags.empty())
            return false;
        std::array<char, usualRoom> text{};
        const auto [end, error] = std::to_chars(text.data(), text.data() + text.size(), arguments...);
        if (error == std::errc{})
            pad(out, {text.data(), end});
        return error == std::errc{};
    }

    template <typename T>
    void print(std::string& out, const std::string& suffix, int precision, T value) const {
        const std::string format = "%" + std::string(conversion_.flags) + "*.*" + suffix;
        const std::size_t start = out.size();
        const auto printInto = [&](std::size_t room) -> std::size_t {
            out.resize(start + room);
            return std::max(std::snprintf(out.data() + start, room + 1, format.c_str(), width_, precision, value), 0);
        };
        const std::size_t size = printInto(usualRoom);
        out.resize(start + (size > usualRoom ? printInto(size) : size));
    }

    const Conversion& conversion_;
    int width_;
    int precision_;
};

/// A conversion that is malformed, or has no argument, prints as it stands.
void formatRecord(ArgumentReader reader, std::string& out) {
    const std::optional<PrintedValue> first = reader.next();
    std::string_view format = first ? first->bytes : "";
    for (std::size_t at = 0; (at = format.find('%')) != std::string_view::npos;) {
        out += format.substr(0, at);
        const Conversion conversion = parseConversion(format.substr(at));
        format.remove_prefix(at + conversion.text.size());
        if (conversion.specifier == '%') {
            out += '%';
            continue;
        }
        const Field field(conversion, reader);
        const std::optional<PrintedValue> argument = reader.next();
        if (argument && std::string_view("diouxXfFeEgGaAcsp").find(conversion.specifier) != std::string_view::npos)
            field.append(*argument, out);
        else
            out += conversion.text;
    }
    out += format;
}

} // namespace

Conversion parseConversion(std::string_view format) {
    std::string_view rest = format.substr(1);
    const auto take = [&](std::string_view characters) {
        const std::string_view taken = rest.substr(0, rest.find_first_not_of(characters));
        rest.remove_prefix(taken.size());
        return taken;
    };
    const auto takeNumber = [&] { return take(rest.starts_with('*') ? "*" : "0123456789"); };

    Conversion conversion;
    conversion.flags = take("-+ #0");
    conversion.width = takeNumber();
    if (!take(".").empty())
        conversion.precision = takeNumber();
    if (!take("v").empty())
        takeNumber(); // The argument's own type gives the count.
    conversion.length = take("hlzt");
    conversion.specifier = rest.empty() ? '\0' : rest.front();
    conversion.text = format.substr(0, format.size() - rest.size() + 1);
    return conversion;
}

std::string formatRecords(std::span<const std::byte> records) {
    const PlainLocale locale;
    std::string out;
    std::string_view rest(reinterpret_cast<const char*>(records.data()), records.size());
    for (std::uint32_t size = 0; rest.size() >= sizeof size; rest.remove_prefix(size)) {
        std::memcpy(&size, rest.data(), sizeof size);
        if (size < sizeof size || size > rest.size())
            break;
        formatRecord(ArgumentReader(rest.substr(sizeof size, size - sizeof size)), out);
    }
    return out;
}

} // namespace weft::compiler
