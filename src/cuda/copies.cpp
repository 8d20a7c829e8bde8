#include "cuda/copies.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace weft::cuda {
namespace {

using core::Copy;
using core::Extent;
using core::Layout;

/// Whether CUDA can describe the rows, and the slices, of one side of a copy.
bool describesRows(const Layout& side, const Extent& extent) {
    return side.rowPitch >= extent.bytes && side.rowPitch <= INT32_MAX;
}

bool describesSlices(const Layout& side, const Extent& extent) {
    return describesRows(side, extent) && side.slicePitch % side.rowPitch == 0 &&
           side.slicePitch / side.rowPitch >= extent.rows && side.slicePitch <= INT32_MAX;
}

void issueBox(const Copy& copy, StreamHandle stream) {
    const Extent& extent = copy.extent;
    const auto describe = [&](const Layout& side) {
        return BoxCopy::Side{.address = side.address,
                             .rowPitch = side.rowPitch,
                             .rowsPerSlice = extent.slices > 1 ? side.slicePitch / side.rowPitch : extent.rows};
    };
    const BoxCopy box{describe(copy.from), describe(copy.to), extent.bytes, extent.rows, extent.slices};
    check(driver().copyBox(&box, stream), "copy a region");
}

/// Whether the pattern repeats every `period` bytes.
bool repeats(std::span<const std::byte> pattern, std::size_t period) {
    return pattern.size() <= period ||
           std::ranges::equal(pattern.subspan(period), pattern.first(pattern.size() - period));
}

std::vector<std::byte> repeated(std::span<const std::byte> pattern, std::size_t bytes) {
    std::vector<std::byte> result(bytes);
    for (std::size_t at = 0; at < bytes; at += pattern.size())
        std::ranges::copy(pattern, &result[at]);
    return result;
}

/// Fills the first row, or the first slice, with one byte or word.
template <typename Element>
Extent fillWith(const core::Fill& fill, auto fillRow, auto fillRows, StreamHandle stream) {
    Element value{};
    std::memcpy(&value, repeated(fill.pattern, std::max(fill.pattern.size(), sizeof value)).data(), sizeof value);
    const auto& [bytes, rows, slices] = fill.extent;
    if (rows == 1 || !describesRows(fill.to, fill.extent) || fill.to.rowPitch % sizeof value != 0) {
        check(fillRow(fill.to.address, value, bytes / sizeof value, stream), "fill memory");
        return {bytes};
    }
    check(fillRows(fill.to.address, fill.to.rowPitch, value, bytes / sizeof value, rows, stream), "fill memory");
    return {bytes, rows};
}

/// Fills a box at the start, and returns its size.
Extent seed(const core::Fill& fill, StreamHandle stream) {
    if (repeats(fill.pattern, 1))
        return fillWith<std::uint8_t>(fill, driver().fillBytes, driver().fillByteRows, stream);
    if (!fillsFromHost(fill))
        return fillWith<std::uint32_t>(fill, driver().fillWords, driver().fillWordRows, stream);
    const std::vector<std::byte> first = repeated(fill.pattern, std::min(fill.extent.bytes, Copy::inlineBytes));
    check(driver().copy(fill.to.address, core::addressOf(first.data()), first.size(), stream), "fill memory");
    return {first.size()};
}

} // namespace

void issueCopy(const Copy& copy, StreamHandle stream) {
    const auto& [bytes, rows, slices] = copy.extent;
    const auto issuePart = [&](std::size_t row, std::size_t slice, Extent extent) {
        issueCopy({copy.direction, offset(copy.to, 0, row, slice), offset(copy.from, 0, row, slice), extent}, stream);
    };
    const auto describes = [&](auto test) { return test(copy.to, copy.extent) && test(copy.from, copy.extent); };

    if (rows == 1 && slices == 1) {
        check(driver().copy(copy.to.address, copy.from.address, bytes, stream), "copy memory");
    } else if (rows == 1) {
        const auto slicesAsRows = [](const Layout& side) { return Layout{side.address, side.slicePitch}; };
        issueCopy({copy.direction, slicesAsRows(copy.to), slicesAsRows(copy.from), {bytes, slices}}, stream);
    } else if (describes(slices > 1 ? describesSlices : describesRows)) {
        issueBox(copy, stream);
    } else if (slices > 1) {
        for (std::size_t slice = 0; slice < slices; ++slice)
            issuePart(0, slice, {bytes, rows});
    } else {
        for (std::size_t row = 0; row < rows; ++row)
            issuePart(row, 0, {bytes});
    }
}

bool fillsFromHost(const core::Fill& fill) {
    constexpr std::size_t word = sizeof(std::uint32_t);
    return !repeats(fill.pattern, (fill.to.address | fill.extent.bytes) % word == 0 ? word : 1);
}

// CUDA fills only rows and planes, with words. Any other pattern or shape grows from a seed, by doubling along each
// axis in turn.
void issueFill(const core::Fill& fill, StreamHandle stream) {
    Extent filled = seed(fill, stream);
    const auto grow = [&](std::size_t Extent::* axis, std::size_t pitch) {
        while (filled.*axis < fill.extent.*axis) {
            Copy step{core::Direction::WithinDevice, fill.to, fill.to, filled};
            step.to.address += filled.*axis * pitch;
            step.extent.*axis = std::min(filled.*axis, fill.extent.*axis - filled.*axis);
            issueCopy(step, stream);
            filled.*axis += step.extent.*axis;
        }
    };
    grow(&Extent::bytes, 1);
    grow(&Extent::rows, fill.to.rowPitch);
    grow(&Extent::slices, fill.to.slicePitch);
}

} // namespace weft::cuda
