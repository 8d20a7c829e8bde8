#include "cuda/codegen/accesses.hpp"

#include "compiler/optimize/primitives.hpp"

namespace weft::cuda {
using namespace llvm;
namespace {

/// Bounds the time that an access takes to find its neighbours.
constexpr std::size_t openFamilies = 64;

std::int64_t bytesOf(const Instruction& access) {
    return static_cast<std::int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

} // namespace

Accesses::Accesses(Function& entry)
    : analyses(entry), entry_(entry),
      basic_(entry.getDataLayout(), entry, analyses.library, analyses.assumptions, &analyses.dominators),
      aliases_(analyses.library) {
    aliases_.addAAResult(scoped_);
    aliases_.addAAResult(basic_);
}

bool Accesses::isPlain(const Instruction& instruction) {
    return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile() &&
           getLoadStoreAddressSpace(&instruction) == compiler::GlobalSpace;
}

bool Accesses::isReadOnly(const Instruction& instruction) {
    return instruction.hasMetadata(LLVMContext::MD_invariant_load);
}

std::optional<std::int64_t> Accesses::distance(Instruction& a, Instruction& b) {
    ScalarEvolution& evolution = analyses.evolution;
    const auto difference = evolution.computeConstantDifference(evolution.getSCEV(getLoadStorePointerOperand(&a)),
                                                                evolution.getSCEV(getLoadStorePointerOperand(&b)));
    return difference ? difference->trySExtValue() : std::nullopt;
}

std::vector<Family> Accesses::families(function_ref<bool(const Instruction&)> wanted) {
    std::vector<Family> all;
    for (BasicBlock& block : entry_) {
        const std::size_t earlier = all.size();
        for (Instruction& access : block) {
            if (!isPlain(access) || !wanted(access))
                continue;
            const auto joins = [&](Family& family) {
                const auto offset = distance(access, *family.first);
                if (offset)
                    family.members.push_back({&access, *offset, bytesOf(access)});
                return offset.has_value();
            };
            if (none_of(reverse(MutableArrayRef(all).drop_front(earlier).take_back(openFamilies)), joins))
                all.push_back({&access, {{&access, 0, bytesOf(access)}}});
        }
    }
    erase_if(all, [](const Family& family) { return family.members.size() < 2; });
    for (Family& family : all)
        sort(family.members, [](const Member& a, const Member& b) { return a.offset < b.offset; });
    return all;
}

bool Accesses::conflict(Instruction& access, Instruction& other) {
    if (isReadOnly(access) || isReadOnly(other))
        return false;
    if (!other.mayHaveSideEffects() && (isa<LoadInst>(access) || !other.mayReadFromMemory()))
        return false;
    if (!isa<LoadInst, StoreInst>(other) || other.isAtomic() || other.isVolatile())
        return true;
    if (const auto ahead = isPlain(other) ? distance(access, other) : std::nullopt)
        return *ahead < bytesOf(other) && *ahead > -bytesOf(access);
    return !aliases_.isNoAlias(MemoryLocation::get(&access), MemoryLocation::get(&other));
}

} // namespace weft::cuda
