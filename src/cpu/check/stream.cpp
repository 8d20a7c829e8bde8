#include "cpu/check/stream.hpp"

#include "cpu/check/group.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace weft::cpu {
using namespace compiler::check;
namespace {

void refuse(Findings* findings, const void* table, std::uint32_t site, std::uint32_t object, std::int64_t offset,
            std::uint64_t bytes, std::uint64_t x, std::uint64_t y, std::uint64_t z) {
    findings->add(table, {.site = site, .item = {x, y, z}, .object = object, .offset = offset, .bytes = bytes});
}

struct alignas(core::baseAlignment) Line {
    std::byte bytes[core::baseAlignment];
};

} // namespace

void CheckingStream::launch(const core::Code& code, const compiler::Launch& launch) {
    // A launch with no record has no known bounds. Every argument takes at least a word of the block.
    const std::vector<Bounds> arguments =
        launch.check ? launch.check->arguments : std::vector<Bounds>(launch.block.size() / sizeof(WeftU32));
    Findings findings(launch.header(), arguments);
    const BlockOf<Findings, WatchedGroup> block{.findings = &findings,
                                                .localBytes = roundUp(launch.header().local_bytes, core::baseAlignment),
                                                .refuse = refuse,
                                                .begin = WatchedGroup::begin,
                                                .read = WatchedGroup::read,
                                                .write = WatchedGroup::write,
                                                .arrive = WatchedGroup::arrive,
                                                .acquire = WatchedGroup::acquire,
                                                .release = WatchedGroup::release};

    const std::array parts = {launch.block, std::as_bytes(std::span(&block, 1)), std::as_bytes(std::span(arguments))};
    std::vector<Line> room(divideUp(parts[0].size() + parts[1].size() + parts[2].size(), sizeof(Line)));
    auto* const start = reinterpret_cast<std::byte*>(room.data());
    std::byte* end = start;
    for (const std::span<const std::byte> part : parts)
        end = std::ranges::copy(part, end).out;
    reinterpret_cast<WeftLaunch*>(start)->local_bytes = block.localBytes + WatchedGroup::bytesFor(launch.header());
    compiler::Launch extended = launch;
    extended.block = {start, end};

    try {
        Stream::launch(code, extended);
    } catch (const Error&) {
        const std::string verdict = findings.publish();
        require(!findings.abandoned(), CL_OUT_OF_RESOURCES, "{}; the launch was cut short", verdict);
        throw;
    }
    const std::string verdict = findings.publish();
    require(launch.check || verdict.empty(), CL_OUT_OF_RESOURCES, "{}", verdict);
    if (launch.check && launch.check->verdict.empty())
        launch.check->verdict = verdict;
    if (launch.check)
        launch.check->blocks.push_back(std::make_shared<const std::vector<Line>>(std::move(room)));
}

} // namespace weft::cpu
