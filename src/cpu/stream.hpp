#pragma once

#include "core/stream.hpp"

namespace weft::cpu {

/// Does each operation on the calling thread, with the help of the pool's workers when it is large.
class Stream : public core::Stream {
public:
    explicit Stream(unsigned threads) : threads_(threads) {}

    void copy(const core::Copy& copy) override;
    void fill(const core::Fill& fill) override;
    void launch(const core::Code& code, const compiler::Launch& launch) override;
    std::unique_ptr<core::Batch> prepare(std::span<const core::Operation> operations) override;

private:
    unsigned threads_;
};

} // namespace weft::cpu
