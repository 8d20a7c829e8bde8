#pragma once

#include "compiler/executable.hpp"
#include "compiler/launch.hpp"

#include <memory>
#include <string>

namespace weft::compiler {
struct Variant;
} // namespace weft::compiler

namespace weft::core {

/// One variant of a kernel, loaded on its device. Each device derives its own kind.
class Code {
public:
    virtual ~Code() = default;
};

/// A device's code generator.
class Backend {
public:
    virtual ~Backend() = default;

    /// All that decides the generated code besides the variant: the instruction set, say.
    [[nodiscard]] virtual std::string identity() const = 0;
    [[nodiscard]] virtual unsigned subGroupWidth() const = 0;
    /// Native code, in a form that can be stored.
    [[nodiscard]] virtual std::string generate(const compiler::Variant& variant) const = 0;
    [[nodiscard]] virtual std::shared_ptr<const Code> load(const std::string& native) const = 0;
};

/// The variants of one kernel on one device, shared by all kernel objects made for it. Thread-safe.
class Variants {
public:
    Variants(std::shared_ptr<const compiler::Executable> program, const compiler::KernelInfo& kernel,
             const Backend& backend);
    ~Variants();

    /// The best code at hand whose facts hold for `launch`, built now if there is none.
    std::shared_ptr<const Code> select(const compiler::Launch& launch);

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace weft::core
