#pragma once

#include "cuda/codegen/ptx.hpp"

#include <functional>
#include <string_view>
#include <vector>

namespace weft::cuda {

inline constexpr Gpu hopper = {.capability = 90, .driverVersion = 13000, .multiprocessors = 132};

/// A launch of one part, with no offset.
WeftLaunch launchOf(const std::array<std::uint64_t, 3>& items, const Triple& local);

/// A program's first kernel, with a launch to generate PTX for.
class TestKernel {
public:
    explicit TestKernel(std::string_view source, const WeftLaunch& launch = launchOf({1 << 20, 1, 1}, {128, 1, 1}),
                        const std::string& options = {});

    /// The quick variant, which knows nothing of the launch.
    [[nodiscard]] Ptx general(const Gpu& gpu = hopper) const;
    /// Knows the launch's sizes, and that its buffers are small and apart.
    [[nodiscard]] Ptx tuned() const { return candidate(1).value(); }
    /// The tuned variant and the rivals of its first heat.
    [[nodiscard]] std::vector<Ptx> candidates() const;
    /// The first candidate whose plan is wanted, while no rival wins.
    [[nodiscard]] Ptx first(const std::function<bool(const Plan&)>& wanted) const;

private:
    [[nodiscard]] std::optional<Ptx> candidate(unsigned number) const;

    compiler::Prepared prepared_;
    WeftLaunch launch_;
};

/// How often `text` occurs in the PTX.
std::size_t occurrences(const Ptx& ptx, std::string_view text);

} // namespace weft::cuda
