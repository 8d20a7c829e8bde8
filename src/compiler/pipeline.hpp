// The target-neutral half of the kernel compiler. A device's code generator takes over from specialize().
#pragma once

#include "compiler/executable.hpp"
#include "compiler/facts.hpp"
#include "compiler/target.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace weft::compiler {

/// How a kernel's work-items depend on each other.
struct Cooperation {
    /// It reads local ids or group ids.
    bool groupIds = false;
    bool barriers = false;
    bool localMemory = false;
    bool subGroups = false;
    /// A loop may be waiting for another work-item, as in a spin lock or a look-back scan.
    bool waits = false;
    /// Fences, ordered atomics or inline assembly: the order of its memory accesses can be observed.
    bool ordersMemory = false;

    /// Whether the work-items may be run without regard to their groups.
    [[nodiscard]] bool mergeable() const { return !barriers && !localMemory && !subGroups && !waits; }
};

/// A kernel after the work that all its variants share: inlined, with its arithmetic settled to the bit.
struct Prepared {
    KernelInfo info;
    Target target;
    std::string bitcode;
    Cooperation cooperation;
    /// A guess at the instructions that one work-item runs.
    std::uint64_t work = 0;
    /// The words of the launch block that are worth knowing, in rising order.
    std::vector<std::uint32_t> factOffsets;
    /// Those of them that hold image formats and samplers, which even a quick variant should know.
    std::vector<std::uint32_t> formatOffsets;
};

Prepared prepare(const Executable& program, const KernelInfo& kernel, const Target& target);

constexpr unsigned quickCandidate = 0;
constexpr unsigned tunedCandidate = 1;
/// This and all higher candidates are timed against the tuned one.
constexpr unsigned firstRival = 2;

/// A request for native code.
struct Variant {
    const Prepared& kernel;
    Facts facts;
    unsigned candidate = quickCandidate;
    /// A bit for each candidate that has won an earlier heat, so that a search can follow the winners.
    std::uint64_t wins = 0;
    /// A launch that it will serve. This guides choices, and never affects what the code is correct for.
    WeftLaunch typical{};

    [[nodiscard]] bool tuned() const { return candidate >= tunedCandidate; }
};

/// What a body's first three parameters count.
enum class Layout : std::uint8_t {
    Merged,  ///< Work-items within the launch; the group parameters are unused. Needs Cooperation::mergeable().
    Grouped, ///< Work-items within the group.
    Flat,    ///< The first is the local linear id, and the other two are unused.
};

/// The parameters of a body. Ids are i32 where Facts::narrowIds holds, and i64 otherwise.
enum BodyParameter : std::uint8_t { IdX, IdY, IdZ, GroupX, GroupY, GroupZ, LaunchBlock, LocalMemory, BodyParameters };

/// The optimised scalar code of one work-item.
struct Body {
    std::unique_ptr<llvm::Module> module;
    /// `void (BodyParameter...)`. Of the primitives, only barriers, address-space tests, sub-group operations and
    /// approximations remain. It may call internal functions, which take no part in any of those.
    llvm::Function* function = nullptr;
    /// Whether it had floatN arithmetic that might have been better off split by component, or else kept whole.
    bool componentsInDoubt = false;
};

/// Makes the variant's facts constants and optimises with them. The module is still spir64.
/// `otherComponents` reverses the choice between splitting floatN and keeping them whole.
Body specialize(const Variant& variant, Layout layout, llvm::LLVMContext& context, bool otherComponents = false);

} // namespace weft::compiler
