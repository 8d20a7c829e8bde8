#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace weft::compiler {

/// Reorders the terms of integer sums, and of chains of one bitwise operation, on data. What a loop does not change
/// comes first, and is then computed outside it; so does what all work-items share. What is ready last comes last.
/// Index arithmetic is left alone, since its order and flags are what reveal strides.
void regroupTerms(llvm::Function& body);

} // namespace weft::compiler
