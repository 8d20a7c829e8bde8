#include "inspect/sample_launch.hpp"

#include "core/range.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace weft::inspect {
namespace {

using compiler::ArgumentInfo;

/// A million work-items or so, in one, two or three dimensions.
constexpr std::array<std::size_t, 3> usualExtent = {1 << 20, 1024, 128};

bool reads(const compiler::Prepared& kernel, std::size_t offset) {
    return std::ranges::binary_search(kernel.factOffsets, offset);
}

unsigned dimensionsUsed(const compiler::Prepared& kernel) {
    constexpr std::array fields = {offsetof(WeftLaunch, origin), offsetof(WeftLaunch, first_group),
                                   offsetof(WeftLaunch, global_size), offsetof(WeftLaunch, num_groups)};
    for (const unsigned axis : {2, 1}) {
        const auto used = [&](std::size_t field) { return reads(kernel, field + axis * sizeof(WeftU64)); };
        const auto& required = kernel.info.requiredLocalSize;
        if (std::ranges::any_of(fields, used) || (required && (*required)[axis] > 1))
            return axis + 1;
    }
    return 1;
}

core::Range rangeFor(const compiler::Prepared& kernel, const core::DeviceInfo& device, const CompileRequest& request) {
    core::Range range;
    range.dimensions = std::max(request.global.size(), request.local.size());
    require(range.dimensions <= 3, CL_INVALID_WORK_DIMENSION, "a range has at most three dimensions");
    if (request.global.empty()) {
        range.dimensions = std::max(range.dimensions, dimensionsUsed(kernel));
        std::fill_n(range.global.begin(), range.dimensions, usualExtent.at(range.dimensions - 1));
    }
    std::ranges::copy(request.global, range.global.begin());

    if (!request.local.empty()) {
        std::ranges::copy(request.local, range.local.begin());
    } else if (range.dimensions == 2 && kernel.info.observesGroups && !kernel.info.requiredLocalSize) {
        range.local = {16, 16, 1};
    } else {
        range.local = core::chooseLocalSize(kernel.info, device, range.global);
    }
    if (const auto& required = kernel.info.requiredLocalSize)
        require(std::ranges::equal(range.local, *required), CL_INVALID_WORK_GROUP_SIZE, "{} requires --local {}",
                kernel.info.name, fmt::format("{}", fmt::join(*required, ",")));
    require(cappedProduct(cappedProduct(range.local[0], range.local[1]), range.local[2]) <= device.maxGroupSize,
            CL_INVALID_WORK_GROUP_SIZE, "a group has at most {} work-items on {}", device.maxGroupSize, device.name);
    for (unsigned axis = 0; axis < 3; ++axis)
        range.global[axis] = roundUp(range.global[axis], range.local[axis]);
    return range;
}

/// Only integers are ever facts. The bits of either signedness are accepted.
void writeInteger(std::span<std::byte> block, const ArgumentInfo& argument, std::string_view assignment) {
    require(argument.kind == compiler::ArgumentKind::Value && argument.size <= sizeof(std::int64_t),
            CL_INVALID_ARG_VALUE, "--arg {}: {} is a {}, not an integer", assignment, argument.name, argument.typeName);
    const std::string_view text = assignment.substr(std::min(argument.name.size() + 1, assignment.size()));
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    const std::int64_t excess = argument.size == sizeof value ? 0 : value >> (8 * argument.size - (value < 0 ? 1 : 0));
    require(error == std::errc() && end == text.end() && (excess == 0 || excess == -1), CL_INVALID_ARG_VALUE,
            "--arg {}: the value must be a whole number that fits a {}", assignment, argument.typeName);
    std::memcpy(&block[argument.offset], &value, argument.size);
}

} // namespace

std::string_view argumentName(std::string_view assignment) {
    return assignment.substr(0, assignment.find('='));
}

SampleLaunch sampleLaunch(const compiler::Prepared& kernel, const core::DeviceInfo& device,
                          const CompileRequest& request) {
    const core::Range range = rangeFor(kernel, device, request);
    core::DeviceInfo undivided = device;
    undivided.maxGroups.fill(core::DeviceInfo::noLimit);
    WeftLaunch header{};
    core::forEachPart(range, undivided, [&](const WeftLaunch& part) { header = part; });
    header.local_bytes = kernel.info.localBytes;
    std::vector<std::byte> block(kernel.info.blockBytes);
    std::memcpy(block.data(), &header, sizeof header);

    std::vector<std::uint32_t> known = kernel.factOffsets;
    std::string given;
    std::string missing;
    for (const ArgumentInfo& argument : kernel.info.arguments) {
        const auto assignment = std::ranges::find(request.arguments, argument.name, argumentName);
        const auto holds = [&](std::uint32_t word) {
            return word + sizeof word > argument.offset && word < argument.offset + argument.size;
        };
        if (assignment != request.arguments.end()) {
            writeInteger(block, argument, *assignment);
            given += ", " + *assignment;
        } else if (std::erase_if(known, holds) > 0 && argument.kind == compiler::ArgumentKind::Value) {
            missing += (missing.empty() ? "" : ", ") + argument.name;
        }
    }

    const auto sizes = [&](const core::Sizes& all) {
        return fmt::format("{}", fmt::join(std::span(all).first(range.dimensions), " x "));
    };
    const compiler::Launch launch{.block = block, .disjoint = true, .largestBuffer = 0};
    return {
        .variant = {.kernel = kernel,
                    .facts = compiler::Facts::of(launch, known),
                    .candidate = compiler::tunedCandidate,
                    .typical = header},
        .description =
            fmt::format("{} work-items in groups of {}{}", sizes(range.global), sizes(range.local), given) +
            (missing.empty() ? "" : fmt::format("\nUnknown here, but not in a real launch: {} (see --arg).", missing))};
}

} // namespace weft::inspect
