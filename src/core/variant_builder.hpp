#pragma once

#include "core/variants.hpp"

#include <bit>
#include <chrono>
#include <mutex>
#include <vector>

namespace weft::core {

/// Gets one kernel's variants, from the disk cache or else from the compiler. Thread-safe.
class VariantBuilder {
public:
    /// A tuned variant that an earlier launch, perhaps of another process, found worth having.
    struct Remembered {
        compiler::Facts facts;
        /// A bit for each rival that has won its heat.
        std::uint64_t wins = 0;
        /// The first candidate that has not been timed, or 0 if none is left.
        unsigned untried = compiler::firstRival;
        /// What the tuned build took, so that a process too short to finish a rival does not start one.
        std::chrono::nanoseconds buildTime{};

        [[nodiscard]] unsigned winner() const {
            return wins == 0 ? compiler::tunedCandidate : std::bit_width(wins) - 1;
        }
    };

    VariantBuilder(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
                   const Backend& backend);

    const compiler::Prepared& prepared();

    /// Null if it is a rival that does not exist.
    std::unique_ptr<const Code> build(const Remembered& search, unsigned candidate, const WeftLaunch& typical);
    /// Null unless the cache has it.
    std::unique_ptr<const Code> find(const Remembered& search, unsigned candidate);

    std::vector<Remembered> recall();
    void remember(const Remembered& variant);

private:
    [[nodiscard]] std::string keyOf(const Remembered& search, unsigned candidate) const;
    [[nodiscard]] std::unique_ptr<const Code> load(const std::string& native) const;

    std::shared_ptr<const compiler::Executable> program_;
    const compiler::KernelInfo& kernel_;
    const Backend& backend_;
    std::mutex mutex_;
    /// These two are set by the first call of prepared().
    std::string key_;
    std::optional<compiler::Prepared> prepared_;
};

} // namespace weft::core
