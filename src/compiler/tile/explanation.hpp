#pragma once

#include "compiler/kernel_info.hpp"
#include "compiler/tile/shapes.hpp"

#include <map>
#include <string>

namespace weft::compiler {

/// Where the time of one piece of code is forecast to go, by source line, in words for the kernel's author.
class Explanation {
public:
    /// `together` is what the device calls the work-items that run in step, such as "tile".
    Explanation(const KernelInfo& kernel, const Shapes& shapes, std::string together)
        : kernel_(kernel), shapes_(shapes), together_(std::move(together)) {}

    /// Counts an instruction's cost, in any unit. `pattern` says how the device does it, if it is a load or a store.
    void add(const llvm::Instruction& instruction, double cost, const std::string& pattern);

    [[nodiscard]] std::string text() const;

private:
    struct Place {
        std::string file;
        unsigned line = 0;
        auto operator<=>(const Place&) const = default;
    };

    struct Note {
        unsigned count = 0;
        double cost = 0;
    };

    struct Line {
        double cost = 0;
        std::map<std::string, Note> notes;
    };

    [[nodiscard]] std::string describe(const llvm::Instruction& instruction, const std::string& pattern) const;
    [[nodiscard]] std::string describeBranch(const llvm::BranchInst& branch) const;
    /// Empty for the kernel's arguments themselves, and for the compiler's own data.
    [[nodiscard]] std::string memoryAt(const llvm::Value& pointer) const;
    [[nodiscard]] std::string costliest() const;

    const KernelInfo& kernel_;
    const Shapes& shapes_;
    std::string together_;
    std::map<Place, Line> lines_;
    double total_ = 0;
};

/// A copy of a function in the form that ControlTree needs, so that explaining it changes nothing.
class NormalCopy {
public:
    explicit NormalCopy(llvm::Function& function);
    NormalCopy(const NormalCopy&) = delete;
    NormalCopy& operator=(const NormalCopy&) = delete;
    ~NormalCopy() { copy_->eraseFromParent(); }

    [[nodiscard]] llvm::Function& function() const { return *copy_; }

private:
    llvm::Function* copy_;
};

} // namespace weft::compiler
