#pragma once

#include "cpu/codegen/pending_sums.hpp"
#include "cpu/faults.hpp"
#include "support/function_ref.hpp"

#include <cstddef>

namespace weft::cpu {

/// What a thread needs to run kernels, so that they depend on nothing of the thread's own. It may be the application's.
class Workspace {
public:
    static Workspace& ofThisThread();

    /// At least `bytes`, aligned to a page, until the next call.
    std::byte* scratch(std::size_t bytes) {
        if (bytes > scratch_.size())
            scratch_ = Pages(bytes);
        return scratch_.begin();
    }

    /// Empty between launches.
    PendingSums& sums();

    /// Calls `kernel`, which must not throw, on the kernel stack and in the default floating-point mode.
    /// Throws if it faults.
    void run(FunctionRef<void()> kernel);

private:
    /// Memory that is committed as it is touched, between two guards.
    class Pages {
    public:
        Pages() = default;
        explicit Pages(std::size_t bytes);
        Pages(const Pages&) = delete;
        Pages& operator=(Pages&& other) noexcept;
        ~Pages();

        [[nodiscard]] std::byte* begin() const { return begin_; }
        [[nodiscard]] std::size_t size() const { return size_; }

    private:
        std::byte* begin_ = nullptr;
        std::size_t size_ = 0;
    };

    Workspace();

    Pages stack_;
    Pages scratch_;
    Pages signalPages_;
    SignalStack signalStack_;
    Pages sums_;
};

} // namespace weft::cpu
