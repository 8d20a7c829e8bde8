#include "compiler/spirv.hpp"
#include "compiler/spirv/translator.hpp"
#include "support/error.hpp"

#include <llvm/Support/MathExtras.h>

#include <cstring>
#include <spirv/unified1/spirv.hpp11>

namespace weft::compiler {
namespace {

using enum spv::Op;

spv::Op opcodeOf(std::uint32_t word) {
    return spv::Op{word & spv::OpCodeMask};
}

std::vector<std::uint32_t> readWords(std::string_view bytes) {
    require(bytes.size() % 4 == 0 && bytes.size() > 4 * spirvHeaderWords, CL_INVALID_VALUE,
            "{} bytes cannot be a SPIR-V module", bytes.size());
    std::vector<std::uint32_t> words(bytes.size() / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    if (words[0] != spv::MagicNumber)
        for (std::uint32_t& word : words)
            word = llvm::byteswap(word);
    require(words[0] == spv::MagicNumber, CL_INVALID_VALUE, "the module does not start with SPIR-V's magic number");
    return words;
}

} // namespace

SpirvModule::SpirvModule(std::string_view bytes) : words_(readWords(bytes)) {
    std::map<std::uint32_t, std::uint32_t> specIds;
    std::map<std::uint32_t, Constant> types;
    for (std::size_t at = spirvHeaderWords, count = 0; at < words_.size(); at += count) {
        count = words_[at] >> 16;
        require(count != 0 && count <= words_.size() - at, CL_INVALID_VALUE,
                "the SPIR-V instruction at byte {} is cut short", 4 * at);
        const auto operand = [&](std::size_t index) { return index + 1 < count ? words_[at + 1 + index] : 0; };
        const spv::Op opcode = opcodeOf(words_[at]);
        if (opcode == OpDecorate && spv::Decoration{operand(1)} == spv::Decoration::SpecId) {
            specIds[operand(0)] = operand(2);
        } else if (opcode >= OpTypeBool && opcode <= OpTypeFloat) {
            types[operand(0)] = {0, opcode == OpTypeBool ? 1 : operand(1) / 8, opcode == OpTypeInt && operand(2) != 0};
        } else if (opcode >= OpSpecConstantTrue && opcode <= OpSpecConstant && specIds.contains(operand(1))) {
            Constant constant = types[operand(0)];
            constant.instruction = at;
            const std::size_t literals = opcode == OpSpecConstant ? (constant.bytes + 3) / 4 : 0;
            require(constant.bytes != 0 && constant.bytes <= 8 && count == 3 + literals, CL_INVALID_VALUE,
                    "the specialization constant at byte {} is malformed", 4 * at);
            constants_.emplace(specIds[operand(1)], constant);
        }
    }
}

void SpirvModule::specialize(std::uint32_t id, std::span<const std::byte> value) {
    const auto [first, last] = constants_.equal_range(id);
    require(first != last, CL_INVALID_SPEC_ID, "the module has no specialization constant {}", id);
    for (auto entry = first; entry != last; ++entry) {
        const Constant& constant = entry->second;
        require(value.size() == constant.bytes, CL_INVALID_VALUE, "specialization constant {} has {} bytes, not {}", id,
                constant.bytes, value.size());
        std::uint64_t bits = 0;
        std::memcpy(&bits, value.data(), value.size());
        if (constant.isSigned)
            bits = llvm::SignExtend64(bits, 8 * constant.bytes);

        std::uint32_t* instruction = &words_[constant.instruction];
        if (opcodeOf(*instruction) == OpSpecConstant)
            std::memcpy(instruction + 3, &bits, llvm::alignTo(constant.bytes, 4));
        else
            *instruction = 3U << 16 | static_cast<std::uint32_t>(bits != 0 ? OpSpecConstantTrue : OpSpecConstantFalse);
    }
}

std::string_view SpirvModule::bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), 4 * words_.size()};
}

} // namespace weft::compiler
