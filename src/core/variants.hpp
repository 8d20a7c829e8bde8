#pragma once

#include "compiler/pipeline.hpp"

#include <chrono>
#include <memory>
#include <string>

namespace weft::core {

/// One variant of a kernel, loaded on its device. Each device derives its own kind.
class Code {
public:
    virtual ~Code() = default;
};

/// A device's code generator. Every method is thread-safe.
class Backend {
public:
    virtual ~Backend() = default;

    /// All that decides the generated code besides the variant: the instruction set, say.
    [[nodiscard]] virtual std::string identity() const = 0;
    [[nodiscard]] virtual compiler::Target target() const = 0;
    /// Native code, in a form that can be stored. Empty if the variant asks for a rival and there are no more.
    [[nodiscard]] virtual std::string generate(const compiler::Variant& variant) const = 0;
    [[nodiscard]] virtual std::unique_ptr<const Code> load(const std::string& native) const = 0;
    /// How many rivals are built and timed together. A heat may have gaps, and an empty one ends the search.
    [[nodiscard]] virtual unsigned heatSize() const { return 1; }

    [[nodiscard]] unsigned subGroupWidth() const { return target().subGroupWidth; }
};

/// The variants of one kernel on one device, shared by all kernel objects made for it. Thread-safe.
class Variants {
public:
    struct Choice {
        /// Lives as long as the Variants.
        const Code* code = nullptr;
        /// Whether report() should be told how long the launch took.
        bool timed = false;
        /// Whether the launch may last so long that better code arrives meanwhile.
        bool provisional = false;
        /// Whether variants are taking turns, to be compared.
        bool contested = false;
    };

    Variants(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
             const Backend& backend);
    ~Variants();

    /// The best code at hand whose facts hold for `launch`, built now if there is none. Call it when enqueuing, to
    /// build and to hear of errors.
    Choice provide(const compiler::Launch& launch);
    /// The same for a launch that starts now, and will be reported if it is timed. After provide() it takes no lock.
    Choice select(const compiler::Launch& launch);

    /// Learns from a finished launch, which may start a build in the background.
    void report(const Code& code, const compiler::Launch& launch, std::chrono::nanoseconds time);

private:
    class State;
    std::shared_ptr<State> state_;
};

} // namespace weft::core
