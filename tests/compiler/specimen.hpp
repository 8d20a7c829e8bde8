#pragma once

#include "compiler/pipeline.hpp"
#include "compiler/tile/tile.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

inline constexpr Target avx2Target{.subGroupWidth = 8};
inline constexpr Machine avx2Machine{.vectorBytes = 32, .maskedWords = true, .fastGather = true};

/// A kernel taken through the target-neutral steps. `code` is its body; it has the parameters
/// (global int* out, global const int* in, int n), and the variables x, y and lid.
class Specimen {
public:
    explicit Specimen(const std::string& code, Layout layout = Layout::Merged);

    [[nodiscard]] const Prepared& prepared() const { return prepared_; }
    [[nodiscard]] const Facts& facts() const { return facts_; }
    [[nodiscard]] llvm::Function& body() const { return *body_.function; }

private:
    llvm::LLVMContext context_;
    Prepared prepared_;
    Facts facts_{.words = {}, .disjoint = true, .narrowIds = true, .smallBuffers = true};
    Body body_;
};

/// The function's instructions of one kind that touch one address space.
template <typename Access>
std::vector<const Access*> accesses(const llvm::Function& function, unsigned space) {
    std::vector<const Access*> found;
    for (const llvm::Instruction& instruction : instructions(function))
        if (const auto* access = dyn_cast<Access>(&instruction); access && access->getPointerAddressSpace() == space)
            found.push_back(access);
    return found;
}

} // namespace weft::compiler
