#pragma once

#include "core/device.hpp"

namespace weft::core {

/// The buffer to which one launch appends its printf records.
class PrintfBuffer {
public:
    explicit PrintfBuffer(Device& device);

    [[nodiscard]] Address address() const { return memory_.address(); }
    /// Empties it, ahead of the launch.
    void reset(Stream& stream) const;
    /// Formats the records of the finished launch to standard output.
    void print() const;

private:
    Device& device_;
    Allocation memory_;
};

} // namespace weft::core
