#pragma once

#include "host/handle.hpp"

namespace host {

/// A buffer of T, with the queue that reads and writes it. Transfers block.
template <typename T>
class Buffer : public Memory {
public:
    Buffer(Queue queue, Memory memory, size_t count)
        : Memory(std::move(memory)), queue_(std::move(queue)), count_(count) {}

    size_t size() const { return count_; }
    size_t bytes() const { return count_ * sizeof(T); }

    std::vector<T> read() const {
        std::vector<T> values(count_);
        check(clEnqueueReadBuffer(queue_, *this, CL_TRUE, 0, bytes(), values.data(), 0, nullptr, nullptr));
        return values;
    }

    void write(const std::vector<T>& values) const {
        check(clEnqueueWriteBuffer(queue_, *this, CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0, nullptr,
                                   nullptr));
    }

private:
    Queue queue_;
    size_t count_;
};

} // namespace host
