#pragma once

#include "builtins/abi.h"
#include "compiler/check/abi.hpp"

#include <array>
#include <map>
#include <mutex>
#include <span>
#include <string>

namespace weft::cpu {

/// One fault of one work-item.
struct Finding {
    enum Kind : std::uint8_t { Refused, Race, NeverWritten, PartialBarrier };

    Kind kind = Refused;
    std::uint32_t site = 0;
    /// The work-item's ids, within the part of the launch.
    std::array<std::uint64_t, 3> item{};

    /// For a refused access, its object and the offset in that. For others, the offset in local memory.
    std::uint32_t object = 0;
    std::int64_t offset = 0;
    std::uint64_t bytes = 0;

    /// For a race or a barrier, what another work-item of the group did.
    std::uint32_t otherSite = 0;
    std::array<std::uint64_t, 3> otherItem{};
};

/// What the work-items of one part of a launch did wrong. Any thread may add to it.
class Findings {
public:
    Findings(const WeftLaunch& launch, std::span<const compiler::check::Bounds> arguments)
        : launch_(launch), arguments_(arguments) {}

    [[nodiscard]] const WeftLaunch& launch() const { return launch_; }

    /// Keeps the lowest work-item's finding for each site. Past a limit it abandons the kernel, since a loop may be
    /// waiting for a value that a refused read will never give.
    void add(const void* table, const Finding& finding);
    /// For a fault after which the group cannot go on.
    [[noreturn]] void abandon();
    [[nodiscard]] bool abandoned() const { return abandoned_; }

    /// Prints the reports that the process has not printed yet. Returns one line on the first finding, if any.
    std::string publish();

private:
    using Key = std::tuple<std::uint32_t, std::uint32_t, Finding::Kind, std::uint32_t>;

    const WeftLaunch& launch_;
    std::span<const compiler::check::Bounds> arguments_;
    std::mutex mutex_;
    const void* table_ = nullptr;
    std::map<Key, Finding> first_;
    std::uint64_t count_ = 0;
    bool abandoned_ = false;
};

} // namespace weft::cpu
