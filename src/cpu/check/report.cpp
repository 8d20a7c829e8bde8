#include "cpu/check/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft::cpu {
using namespace compiler::check;
namespace {

class Reporter {
public:
    Reporter(const Finding& finding, const Table& table, const WeftLaunch& launch, std::span<const Bounds> arguments)
        : finding_(finding), table_(table), launch_(launch), arguments_(arguments), site_(table.sites[finding.site]),
          other_(table.sites[finding.otherSite]) {}

    [[nodiscard]] Report run() const {
        switch (finding_.kind) {
        case Finding::Refused: return refusal();
        case Finding::Race:
            return report("data race in local memory",
                          fmt::format("{}\n    with no barrier after the {} by {}{}", localAccess(),
                                      other_.writes ? "write" : "read", workItem(finding_.otherItem), where(other_)));
        case Finding::NeverWritten: return report("read of local memory that was never written", localAccess());
        case Finding::PartialBarrier: break;
        }
        const std::string instead = finding_.otherSite == Site::end ? "returns" : "waits at another" + where(other_);
        return report("barrier that only part of a group reaches",
                      fmt::format("{} waits here\n    but {} {}", workItem(finding_.item), workItem(finding_.otherItem),
                                  instead));
    }

private:
    [[nodiscard]] Report report(const std::string& fault, const std::string& story) const {
        const auto [first, second] = std::minmax(site_.place, other_.place);
        const std::string& object = table_.objects[finding_.object].name;
        const bool hasLine = site_.place.find(':') != std::string::npos;
        return {.identity = fmt::format("{} {} {} {} {} {} {}", table_.program, table_.kernel, fault, first, second,
                                        object, hasLine ? 0 : finding_.site),
                .summary = fmt::format("{} at {}", fault, site_.place),
                .text = fmt::format("{}, in the kernel {}{}\n    {}", fault, table_.kernel, where(site_), story)};
    }

    static std::string where(const Site& site) { return fmt::format("\n    at {}{}", site.place, site.context); }

    [[nodiscard]] std::string workItem(const std::array<std::uint64_t, 3>& item) const {
        std::vector<std::uint64_t> global;
        std::vector<std::uint64_t> local;
        std::vector<std::uint64_t> group;
        for (unsigned d = 0; d < launch_.work_dim; ++d) {
            global.push_back(launch_.origin[d] + item[d]);
            local.push_back(item[d] % launch_.local_size[d]);
            group.push_back(launch_.first_group[d] + item[d] / launch_.local_size[d]);
        }
        return fmt::format("work-item {} (local id {} of group {})", fmt::join(global, ","), fmt::join(local, ","),
                           fmt::join(group, ","));
    }

    [[nodiscard]] Bounds boundsOf(const Object& object) const {
        if (object.argument != Object::none)
            return arguments_[object.argument];
        if (&object == &table_.objects[AllLocalMemory])
            return {.start = 0, .readable = launch_.local_bytes, .writable = launch_.local_bytes};
        return {.start = object.localStart, .readable = object.bytes, .writable = object.bytes};
    }

    [[nodiscard]] std::uint64_t sizeOf(const Object& object) const {
        return std::max(boundsOf(object).readable, boundsOf(object).writable);
    }

    [[nodiscard]] std::string access(const Object& object, std::int64_t offset) const {
        const std::string action =
            fmt::format("{} {} {} byte{}", workItem(finding_.item), site_.writes ? "writes" : "reads", finding_.bytes,
                        finding_.bytes == 1 ? "" : "s");
        if (sizeOf(object) >= Bounds::unknown)
            return fmt::format("{}\n    at the address {:#x}, through {}", action, offset, object.name);
        return fmt::format("{}\n    at offset {} of {}, which has {} bytes", action, offset, object.name,
                           sizeOf(object));
    }

    [[nodiscard]] std::string localAccess() const {
        const auto holds = [&](const Object& object) {
            return object.local && boundsOf(object).start != Object::none &&
                   finding_.offset - boundsOf(object).start < sizeOf(object);
        };
        const auto named = std::find_if(table_.objects.begin() + CommonObjects, table_.objects.end(), holds);
        const Object& object = named == table_.objects.end() ? table_.objects[AllLocalMemory] : *named;
        return access(object, finding_.offset - boundsOf(object).start);
    }

    [[nodiscard]] Report refusal() const {
        const Object& object = table_.objects[finding_.object];
        const std::string action = site_.writes ? "write" : "read";
        const std::string story = access(object, finding_.offset);
        const std::uint64_t size = sizeOf(object);
        if (size < finding_.bytes || static_cast<std::uint64_t>(finding_.offset) > size - finding_.bytes)
            return report("out-of-bounds " + action, story);
        if (site_.writes && (object.constant || boundsOf(object).writable == 0))
            return report("write to read-only memory", story);
        if (finding_.offset % site_.alignment != 0)
            return report("misaligned " + action,
                          fmt::format("{}\n    and the type must be aligned to {} bytes", story, site_.alignment));
        return report("read of a write-only buffer", story);
    }

    const Finding& finding_;
    const Table& table_;
    const WeftLaunch& launch_;
    std::span<const Bounds> arguments_;
    const Site& site_;
    const Site& other_;
};

} // namespace

Report reportOn(const Finding& finding, const Table& table, const WeftLaunch& launch,
                std::span<const Bounds> arguments) {
    return Reporter(finding, table, launch, arguments).run();
}

} // namespace weft::cpu
