// The work that a device does. Core has already validated and ordered it, and moved its data to the device.
#pragma once

#include "compiler/launch.hpp"
#include "core/heap.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <variant>

namespace weft::core {

class Code;

/// The size of a box of memory.
struct Extent {
    std::size_t bytes = 0; ///< In one row.
    std::size_t rows = 1;
    std::size_t slices = 1;

    [[nodiscard]] std::size_t volume() const { return bytes * rows * slices; }
};

/// Where a box lies. A pitch means nothing if there is only one row, or one slice.
struct Layout {
    Address address = 0;
    std::size_t rowPitch = 0;
    std::size_t slicePitch = 0;

    bool operator==(const Layout&) const = default;
};

enum class Direction : std::uint8_t { HostToDevice, DeviceToHost, WithinDevice };

/// Rows and slices that follow one another on both sides have already been joined into longer rows.
struct Copy {
    Direction direction = Direction::WithinDevice;
    Layout to;
    Layout from;
    Extent extent;

    /// A device takes this many bytes from the host within the command itself, without waiting.
    static constexpr std::size_t inlineBytes = std::size_t{64} << 10;

    [[nodiscard]] bool mayBlock() const {
        const bool isInline =
            direction == Direction::HostToDevice && extent.volume() == extent.bytes && extent.bytes <= inlineBytes;
        return direction != Direction::WithinDevice && !isInline;
    }
};

struct Fill {
    Layout to;
    Extent extent;
    /// A power of two up to 128 bytes, which divides the row's length. It lasts only for the call.
    std::span<const std::byte> pattern;
};

/// One part of a launch, with its code.
struct Dispatch {
    const Code* code = nullptr;
    compiler::Launch launch;
    /// The kernel's, for messages.
    std::string_view name;
};

using Operation = std::variant<Copy, Fill, Dispatch>;

class Stream;

/// Operations that a device has prepared to do as a whole, any number of times.
class Batch {
public:
    virtual ~Batch() = default;

    /// The stream may be any of the device's. Several threads may call this at once, each with a stream of its own.
    virtual void issue(Stream& stream) = 0;
};

/// A point in a stream. Several threads may use one at once. If the device has faulted, reached() and wait() throw.
class Fence {
public:
    virtual ~Fence() = default;

    [[nodiscard]] virtual bool reached() = 0;
    /// Spins briefly, then sleeps.
    virtual void wait() = 0;
    /// When a timed fence was reached, on the clock of support/clock.hpp.
    [[nodiscard]] virtual std::uint64_t time() = 0;
};

/// Does operations in the order given. They come from any thread, but one at a time, and a failure throws.
///
/// On a device that shares the host's memory, each is done when it returns. On any other, an operation only has to be
/// done when a later fence is reached; core keeps its memory and code alive until then. There, only a copy that
/// says so may block, as the application's thread issues all other operations while it enqueues.
class Stream {
public:
    virtual ~Stream() = default;

    virtual void copy(const Copy& copy) = 0;
    virtual void fill(const Fill& fill) = 0;
    /// Runs one part of a launch, with code from this device's backend. The block lasts only for the call.
    virtual void launch(const Code& code, const compiler::Launch& launch) = 0;

    void issue(const Operation& operation);

    /// Prepares operations that will be repeated, without doing them. None may block, and none is empty. Their code,
    /// blocks and memory outlive the batch, which outlives its last run. Null if that would gain nothing.
    virtual std::unique_ptr<Batch> prepare(std::span<const Operation> /*operations*/) { return nullptr; }

    /// Marks the end of the operations that have returned. It may be called while another thread is in an operation.
    /// A stream whose operations are done when they return has no fences, and gives null.
    virtual std::shared_ptr<Fence> fence(bool /*timed*/) { return nullptr; }
    /// Has the device hold later operations back until it reaches a timed fence of another of its streams.
    virtual void follow(const std::shared_ptr<Fence>& /*fence*/) {}

    void synchronize() {
        if (const auto end = fence(false))
            end->wait();
    }
};

} // namespace weft::core
