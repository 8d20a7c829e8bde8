#pragma once

#include "compiler/tile/shapes.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::compiler {

/// A stretch of memory that holds what all the lanes of an access touch, at places that are known in advance. One wide
/// access and a shuffle then serve the row. Lengths and places count elements.
struct Span {
    /// There is one if the address has a small stride, or stays close in a fixed pattern as `a[x / 2]` and `a[x ^ 1]`
    /// do. For a Likely address it is there only where that holds.
    static std::optional<Span> of(const llvm::Instruction& access, const Shapes& shapes);

    [[nodiscard]] llvm::Type* type() const { return llvm::FixedVectorType::get(element, owners.size()); }
    /// Whether each place belongs to exactly one lane.
    [[nodiscard]] bool dense() const { return !shared && places.size() == owners.size(); }
    [[nodiscard]] bool inOrder() const { return dense() && llvm::is_sorted(places); }
    /// The places that belong to the lanes of `mask`, or to any lane if it is null.
    llvm::Value* expand(llvm::IRBuilder<>& builder, llvm::Value* mask) const;

    llvm::Type* element = nullptr;
    unsigned components = 1;
    /// Where it starts, in bytes from the first lane's address.
    std::int64_t start = 0;
    llvm::Align align;
    /// For each element of the wide value, its place.
    llvm::SmallVector<int> places;
    /// For each place, its element of the wide value, or -1 in a gap.
    llvm::SmallVector<int> owners;
    /// Up to the last place in use; the rest only rounds the length up.
    unsigned extent = 0;
    /// Whether some lanes have the same place.
    bool shared = false;
};

inline unsigned componentsOf(const llvm::Type* type) {
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector ? vector->getNumElements() : 1;
}

inline unsigned elementBytesOf(const llvm::Instruction& access) {
    return access.getDataLayout().getTypeAllocSize(getLoadStoreType(&access)->getScalarType());
}

/// Whether a vector of the accessed type lies in memory as an array of it does.
inline bool isPacked(const llvm::Instruction& access) {
    llvm::Type* element = getLoadStoreType(&access)->getScalarType();
    return access.getDataLayout().getTypeSizeInBits(element) == elementBytesOf(access) * 8;
}

} // namespace weft::compiler
