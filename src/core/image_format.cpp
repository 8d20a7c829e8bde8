#include "core/image_format.hpp"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

namespace weft::core {
namespace {

enum class Encoding : std::uint8_t { Unorm, Snorm, Unsigned, Signed, Float };

struct ChannelType {
    cl_channel_type id;
    Encoding encoding;
    /// Of one channel, or of the whole texel in a packed type.
    unsigned bytes;
    /// In a packed type, the bits of red, green, blue and alpha, which lie from the most significant down.
    std::array<unsigned, 4> packedBits = {};

    [[nodiscard]] bool packed() const { return packedBits[0] != 0; }
};

constexpr ChannelType channelTypes[] = {
    {CL_UNORM_INT8, Encoding::Unorm, 1},
    {CL_UNORM_INT16, Encoding::Unorm, 2},
    {CL_SNORM_INT8, Encoding::Snorm, 1},
    {CL_SNORM_INT16, Encoding::Snorm, 2},
    {CL_UNSIGNED_INT8, Encoding::Unsigned, 1},
    {CL_UNSIGNED_INT16, Encoding::Unsigned, 2},
    {CL_UNSIGNED_INT32, Encoding::Unsigned, 4},
    {CL_SIGNED_INT8, Encoding::Signed, 1},
    {CL_SIGNED_INT16, Encoding::Signed, 2},
    {CL_SIGNED_INT32, Encoding::Signed, 4},
    {CL_HALF_FLOAT, Encoding::Float, 2},
    {CL_FLOAT, Encoding::Float, 4},
    {CL_UNORM_SHORT_565, Encoding::Unorm, 2, {5, 6, 5, 0}},
    {CL_UNORM_SHORT_555, Encoding::Unorm, 2, {5, 5, 5, 0}},
    {CL_UNORM_INT_101010, Encoding::Unorm, 4, {10, 10, 10, 0}},
    {CL_UNORM_INT_101010_2, Encoding::Unorm, 4, {10, 10, 10, 2}},
};

/// Which channel types go with an order.
enum class Family : std::uint8_t { Any, Bytes, Fractions, Packed, Srgb, Depth };

struct ChannelOrder {
    cl_channel_order id;
    /// The colour's components as they lie in memory; x is padding.
    std::string_view channels;
    Family family;
    bool offered;
};

constexpr ChannelOrder channelOrders[] = {
    {CL_R, "r", Family::Any, true},
    {CL_A, "a", Family::Any, true},
    {CL_RG, "rg", Family::Any, true},
    {CL_RA, "ra", Family::Any, true},
    {CL_RGBA, "rgba", Family::Any, true},
    {CL_BGRA, "bgra", Family::Bytes, true},
    {CL_ARGB, "argb", Family::Bytes, true},
    {CL_ABGR, "abgr", Family::Bytes, true},
    {CL_INTENSITY, "r", Family::Fractions, true},
    {CL_LUMINANCE, "r", Family::Fractions, true},
    {CL_DEPTH, "r", Family::Depth, true},
    {CL_sRGBA, "rgba", Family::Srgb, true},
    {CL_sBGRA, "bgra", Family::Srgb, true},
    {CL_sRGB, "rgb", Family::Srgb, false},
    {CL_sRGBx, "rgbx", Family::Srgb, false},
    {CL_Rx, "rx", Family::Any, false},
    {CL_RGx, "rgx", Family::Any, false},
    {CL_RGB, "rgb", Family::Packed, true},
    // The specification and the conformance tests give it different border colours.
    {CL_RGBx, "rgbx", Family::Packed, false},
};

template <typename Entry, std::size_t count>
const Entry* find(const Entry (&table)[count], cl_uint id) {
    const Entry* found = std::ranges::find(table, id, &Entry::id);
    return found == std::end(table) ? nullptr : found;
}

bool goTogether(const ChannelOrder& order, const ChannelType& type) {
    if (type.packed())
        return type.id == CL_UNORM_INT_101010_2 ? order.id == CL_RGBA : order.family == Family::Packed;
    switch (order.family) {
    case Family::Any: return true;
    case Family::Bytes: return type.bytes == 1;
    case Family::Fractions: return type.encoding != Encoding::Signed && type.encoding != Encoding::Unsigned;
    case Family::Srgb: return type.id == CL_UNORM_INT8;
    case Family::Depth: return type.id == CL_UNORM_INT16 || type.id == CL_FLOAT;
    case Family::Packed: break;
    }
    return false;
}

/// To the nearest integer, ties to even, whatever the caller's rounding mode.
std::uint32_t scale(float value, float lowest, std::uint32_t highest) {
    const double exact = std::isnan(value) ? 0.0 : double{std::clamp(value, lowest, 1.0F)} * highest;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(exact - std::remainder(exact, 1.0)));
}

float linearToSrgb(float value) {
    return value <= 0.0031308F ? 12.92F * value : static_cast<float>(1.055 * std::pow(value, 1 / 2.4) - 0.055);
}

std::uint32_t encode(Encoding encoding, unsigned bits, std::uint32_t component) {
    const auto highest = static_cast<std::uint32_t>((std::uint64_t{1} << bits) - 1);
    const auto highestSigned = static_cast<std::int32_t>(highest / 2);
    const auto value = std::bit_cast<float>(component);
    switch (encoding) {
    case Encoding::Unorm: return scale(value, 0, highest);
    case Encoding::Snorm: return scale(value, -1, highestSigned);
    case Encoding::Unsigned: return std::min(component, highest);
    case Encoding::Signed: return std::clamp(static_cast<std::int32_t>(component), -highestSigned - 1, highestSigned);
    case Encoding::Float: break;
    }
    return bits == 16 ? cl_half_from_float(value, CL_HALF_RTE) : component;
}

} // namespace

std::size_t texelBytes(const cl_image_format& format) {
    const ChannelOrder* order = find(channelOrders, format.image_channel_order);
    const ChannelType* type = find(channelTypes, format.image_channel_data_type);
    if (!order || !type || !goTogether(*order, *type))
        return 0;
    return type->packed() ? type->bytes : type->bytes * order->channels.size();
}

bool supported(const cl_image_format& format, cl_mem_object_type type) {
    if (texelBytes(format) == 0)
        return false;
    const ChannelOrder& order = *find(channelOrders, format.image_channel_order);
    if (order.family == Family::Depth)
        return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    return order.offered;
}

std::span<const cl_image_format> supportedFormats(cl_mem_object_type type) {
    static const auto byType = [] {
        std::map<cl_mem_object_type, std::vector<cl_image_format>> lists;
        for (cl_mem_object_type each = CL_MEM_OBJECT_IMAGE2D; each <= CL_MEM_OBJECT_IMAGE1D_BUFFER; ++each)
            for (const ChannelOrder& order : channelOrders)
                for (const ChannelType& channelType : channelTypes)
                    if (const cl_image_format format{order.id, channelType.id}; supported(format, each))
                        lists[each].push_back(format);
        return lists;
    }();
    return byType.at(type);
}

std::array<std::byte, 16> packTexel(const cl_image_format& format, const void* color) {
    const ChannelOrder& order = *find(channelOrders, format.image_channel_order);
    const ChannelType& type = *find(channelTypes, format.image_channel_data_type);
    std::array<std::uint32_t, 4> components{};
    std::memcpy(components.data(), color, order.family == Family::Depth ? sizeof(float) : sizeof components);
    if (order.family == Family::Srgb)
        for (std::size_t index = 0; index < 3; ++index)
            components[index] = std::bit_cast<std::uint32_t>(linearToSrgb(std::bit_cast<float>(components[index])));

    std::array<std::byte, 16> texel{};
    if (type.packed()) {
        std::uint32_t word = 0;
        for (std::size_t index = 0; index < components.size(); ++index)
            word = word << type.packedBits[index] | encode(type.encoding, type.packedBits[index], components[index]);
        std::memcpy(texel.data(), &word, type.bytes);
        return texel;
    }
    std::byte* next = texel.data();
    for (const char channel : order.channels) {
        const std::uint32_t bits =
            encode(type.encoding, 8 * type.bytes, components[std::string_view("rgba").find(channel)]);
        std::memcpy(next, &bits, type.bytes);
        next += type.bytes;
    }
    return texel;
}

} // namespace weft::core
