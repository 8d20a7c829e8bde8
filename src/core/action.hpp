#pragma once

#include "core/memory.hpp"
#include "core/stream.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace weft::core {

/// A range of a memory object that an action needs. It keeps the object alive.
struct Use {
    Use() = default;
    Use(Memory& object, Access how, Device* where) : Use(object, {0, object.bytes()}, how, where) {}
    /// A null device stands for the host.
    Use(Memory& object, ByteRange part, Access how, Device* where)
        : memory(&object), range{object.offset() + part.begin, object.offset() + part.end}, device(where), access(how) {
    }

    Ref<Memory> memory;
    /// Within the object's storage.
    ByteRange range;
    Device* device = nullptr;
    Access access = Access::Read;
};

/// How far an action's bare operations can stand in for it when it is repeated, from the best case to the worst.
enum class Steadiness : std::uint8_t {
    Settled,
    /// Its kernel may yet get better code, for which some launches must be timed.
    Warming,
    /// For now, every launch must be timed.
    Watched,
    /// It does more than its operations.
    Never,
};

/// What a command does. It is prepared in full when it is enqueued, so that errors are returned then.
class Action {
public:
    /// What a trace says of it.
    struct Summary {
        std::string_view kernel = {};
        const WeftLaunch* launch = nullptr;
        std::size_t bytes = 0;
    };

    Action() = default;
    Action(const Action&) = delete;
    Action& operator=(const Action&) = delete;
    virtual ~Action() = default;

    /// Brings the memory that it uses to the right place, and gives the stream its operations.
    virtual void start(Stream& stream);
    /// Whether start() could keep its thread waiting, even on a device that works asynchronously.
    [[nodiscard]] virtual bool mayBlock() const;
    /// Called once the device has done the operations.
    virtual void conclude() {}
    [[nodiscard]] virtual Summary summary() const { return {}; }
    /// Appends the operations that it would issue now. They point into the action.
    virtual Steadiness transcribe(std::vector<Operation>& /*operations*/) const { return Steadiness::Never; }
    [[nodiscard]] virtual std::span<const Use> uses() const = 0;

protected:
    virtual void issue(Stream& /*stream*/) {}
};

} // namespace weft::core
