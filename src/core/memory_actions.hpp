// The actions of every command but a kernel's launch.
#pragma once

#include "core/action.hpp"

#include <array>
#include <functional>
#include <vector>

namespace weft::core {

/// Reads, writes and copies, of buffers and images alike.
class CopyAction final : public Action {
public:
    CopyAction(Device& device, const Place& to, const Place& from, const Extent& extent);

    void start(Stream& stream) override;
    [[nodiscard]] bool mayBlock() const override;
    [[nodiscard]] Summary summary() const override { return {.bytes = copy_.extent.volume()}; }
    Steadiness transcribe(std::vector<Operation>& operations) const override;

private:
    [[nodiscard]] std::span<const Use> uses() const override { return {uses_.data(), useCount_}; }
    void issue(Stream& stream) override;

    Copy copy_;
    /// The source comes first, so that it has moved before the destination's other replicas go stale.
    std::array<Use, 2> uses_;
    std::size_t useCount_ = 0;
};

class FillAction final : public Action {
public:
    static constexpr std::size_t maxPatternBytes = 128;

    FillAction(Device& device, const Place& to, const Extent& extent, std::span<const std::byte> pattern);

    [[nodiscard]] Summary summary() const override { return {.bytes = fill_.extent.volume()}; }
    Steadiness transcribe(std::vector<Operation>& operations) const override;

private:
    [[nodiscard]] std::span<const Use> uses() const override { return {&use_, use_.memory ? 1U : 0U}; }
    void issue(Stream& stream) override;

    std::array<std::byte, maxPatternBytes> pattern_;
    Fill fill_;
    Use use_;
};

/// Only brings memory to where it is wanted: a migration, a mapping, or the end of one.
class MoveAction : public Action {
public:
    explicit MoveAction(std::vector<Use> uses);

private:
    [[nodiscard]] std::span<const Use> uses() const final { return uses_; }

    std::vector<Use> uses_;
};

/// Calls a function on the host, after the queue's earlier commands.
class CallAction final : public MoveAction {
public:
    CallAction(std::vector<Use> uses, std::function<void()> function)
        : MoveAction(std::move(uses)), function_(std::move(function)) {}

    [[nodiscard]] bool mayBlock() const override { return true; }

private:
    void issue(Stream& stream) override;

    std::function<void()> function_;
};

/// The use of a box by a command that reads it, or one that writes all of it.
Use useOf(const Place& place, const Extent& extent, Access access, Device* device);

} // namespace weft::core
