#pragma once

#include "cuda/staging.hpp"

namespace weft::cuda {

class Stream final : public core::Stream {
public:
    Stream(std::shared_ptr<Timeline> timeline, Staging& staging, Clock& clock)
        : timeline_(std::move(timeline)), staging_(staging), clock_(clock) {}

    void copy(const core::Copy& copy) override;
    void fill(const core::Fill& fill) override;
    void launch(const core::Code& code, const compiler::Launch& launch) override;
    std::unique_ptr<core::Batch> prepare(std::span<const core::Operation> operations) override;
    std::shared_ptr<core::Fence> fence(bool timed) override;
    void follow(const std::shared_ptr<core::Fence>& fence) override;

    [[nodiscard]] Timeline::Issuing issuing() { return Timeline::Issuing(*timeline_); }

private:
    std::shared_ptr<Timeline> timeline_;
    Staging& staging_;
    Clock& clock_;
    bool backwards_ = false;
};

} // namespace weft::cuda
