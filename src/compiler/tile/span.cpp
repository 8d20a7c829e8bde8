#include "compiler/tile/span.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

namespace weft::compiler {
using namespace llvm;
using namespace PatternMatch;
namespace {

/// A span may be this many times as long as the data that it is for.
constexpr std::int64_t sparsestSpan = 4;
/// The farthest that lanes may be apart on average, in bytes, which keeps a span within Machine::paddingBytes.
constexpr std::int64_t widestStride = 128;
constexpr unsigned patternDepth = 8;
constexpr unsigned offsetBits = 20;

/// A value as a part that all lanes share, a multiple of 2^zeros, plus a small constant for each lane.
struct Pattern {
    unsigned zeros = 0;
    SmallVector<std::int64_t> offsets;

    /// Whether the two parts have no bits in common, so that an operation on bits can treat each alone.
    [[nodiscard]] bool apart() const {
        return all_of(offsets, [&](std::int64_t offset) { return offset >= 0 && offset >> std::min(zeros, 62U) == 0; });
    }

    std::optional<Pattern> map(unsigned newZeros, function_ref<std::int64_t(std::int64_t, unsigned)> operation) const {
        Pattern result{.zeros = newZeros, .offsets = {}};
        for (const auto [lane, offset] : enumerate(offsets))
            if (!isIntN(offsetBits, result.offsets.emplace_back(operation(offset, lane))))
                return std::nullopt;
        return result;
    }
};

class Patterns {
public:
    explicit Patterns(const Shapes& shapes) : shapes_(shapes), width_(shapes.tiling().tile.width) {}

    std::optional<Pattern> of(const Value* value, unsigned depth = 0) const {
        const Shape shape = shapes_.of(value);
        const Pattern same{.zeros = 0, .offsets = SmallVector<std::int64_t>(width_)};
        const auto* instruction = dyn_cast<Instruction>(value);
        if (shape.kind == Shape::Same) {
            const bool analysable = instruction || isa<ConstantInt>(value);
            const DataLayout& layout = shapes_.tree().function().getDataLayout();
            return Pattern{analysable ? computeKnownBits(value, layout).countMinTrailingZeros() : 0, same.offsets};
        }
        if (shape.exact() && isInt<offsetBits>(shape.stride))
            return same.map(shape.aligned ? Log2_64(shape.stride * width_) : 0,
                            [&](std::int64_t, unsigned lane) { return shape.stride * lane; });
        if (!instruction || shape.exact() || depth == patternDepth)
            return std::nullopt;
        if (const auto* address = dyn_cast<GetElementPtrInst>(instruction))
            return ofAddress(*address, depth + 1);
        const bool wide = instruction->getType()->isIntegerTy(32) || instruction->getType()->isIntegerTy(64);
        const auto left = wide && isa<BinaryOperator, ZExtInst, SExtInst, TruncInst>(instruction)
                              ? of(instruction->getOperand(0), depth + 1)
                              : std::nullopt;
        return left ? ofOperation(*instruction, *left, depth + 1) : std::nullopt;
    }

private:
    std::optional<Pattern> ofAddress(const GetElementPtrInst& address, unsigned depth) const {
        std::optional<Pattern> total = of(address.getPointerOperand(), depth);
        for (auto index = gep_type_begin(address); total && index != gep_type_end(address); ++index) {
            if (index.isStruct())
                continue;
            const Value* narrow = narrowIndex(address, *index.getOperand());
            const auto term = of(narrow ? narrow : index.getOperand(), depth);
            const std::int64_t scale = index.getSequentialElementStride(address.getDataLayout());
            if (!term || !isInt<32>(scale) || !index.getOperand()->getType()->isIntegerTy(64))
                return std::nullopt;
            total =
                total->map(0, [&](std::int64_t offset, unsigned lane) { return offset + term->offsets[lane] * scale; });
        }
        return total;
    }

    std::optional<Pattern> ofOperation(const Instruction& operation, const Pattern& left, unsigned depth) const {
        if (isa<CastInst>(operation)) {
            const bool keepsSign = left.apart() && operation.getOperand(0)->getType()->getIntegerBitWidth() >= 32;
            return isa<TruncInst>(operation) || keepsSign ? std::optional(left) : std::nullopt;
        }
        const bool subtracts = operation.getOpcode() == Instruction::Sub;
        if (subtracts || match(&operation, m_AddLike(m_Value(), m_Value()))) {
            const auto right = of(operation.getOperand(1), depth);
            if (!right)
                return std::nullopt;
            return left.map(std::min(left.zeros, right->zeros), [&](std::int64_t offset, unsigned lane) {
                return subtracts ? offset - right->offsets[lane] : offset + right->offsets[lane];
            });
        }
        const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
        return constant ? withConstant(operation.getOpcode(), left, constant->getSExtValue()) : std::nullopt;
    }

    static std::optional<Pattern> withConstant(unsigned opcode, const Pattern& left, std::int64_t k) {
        const auto each = [&](unsigned zeros, auto operation) {
            return left.map(zeros, [&](std::int64_t offset, unsigned) { return operation(offset); });
        };
        const bool shifts = k >= 0 && k < offsetBits;
        const auto low =
            static_cast<std::int64_t>(k & maskTrailingOnes<std::uint64_t>(std::min(left.zeros, offsetBits)));
        const bool apart = left.apart();
        if (opcode == Instruction::Mul && isInt<offsetBits>(k) && k != 0)
            return each(left.zeros + countr_zero<std::uint64_t>(k), [&](std::int64_t offset) { return offset * k; });
        if (opcode == Instruction::Shl && shifts)
            return each(left.zeros + k, [&](std::int64_t offset) { return offset << k; });
        if ((opcode == Instruction::LShr || opcode == Instruction::AShr) && shifts && apart)
            return each(left.zeros - std::min<unsigned>(left.zeros, k),
                        [&](std::int64_t offset) { return offset >> k; });
        const unsigned zeros = std::min(left.zeros, offsetBits);
        if (opcode == Instruction::And && apart)
            return each(zeros, [&](std::int64_t offset) { return offset & low; });
        if (opcode == Instruction::Or && apart)
            return each(zeros, [&](std::int64_t offset) { return offset | low; });
        if (opcode == Instruction::Xor && apart)
            return each(zeros, [&](std::int64_t offset) { return offset ^ low; });
        return std::nullopt;
    }

    const Shapes& shapes_;
    unsigned width_;
};

/// How many bytes each lane's address lies past the first lane's; empty if that is not known.
SmallVector<std::int64_t> distancesOf(const Value* pointer, const Shapes& shapes) {
    const Shape address = shapes.of(pointer);
    SmallVector<std::int64_t> distances;
    if (address.patterned() && std::abs(address.stride) <= widestStride)
        for (unsigned lane = 0; lane < shapes.tiling().tile.width; ++lane)
            distances.push_back(address.stride * lane);
    if (const auto pattern = address.patterned() ? std::nullopt : Patterns(shapes).of(pointer))
        for (const std::int64_t offset : pattern->offsets)
            distances.push_back(offset - pattern->offsets.front());
    return distances;
}

} // namespace

std::optional<Span> Span::of(const Instruction& access, const Shapes& shapes) {
    const SmallVector<std::int64_t> distances = distancesOf(getLoadStorePointerOperand(&access), shapes);
    const std::int64_t bytes = elementBytesOf(access);
    if (distances.empty() || !isPacked(access) || any_of(distances, [&](std::int64_t d) { return d % bytes != 0; }))
        return std::nullopt;

    Span span;
    span.element = getLoadStoreType(&access)->getScalarType();
    span.components = componentsOf(getLoadStoreType(&access));
    span.start = *min_element(distances);
    span.align = commonAlignment(getLoadStoreAlignment(&access), -span.start);
    span.extent = (*max_element(distances) - span.start) / bytes + span.components;
    const std::int64_t wanted = std::ssize(distances) * span.components;
    const std::int64_t length =
        span.extent > wanted ? alignTo(span.extent, distances.size()) : PowerOf2Ceil(span.extent);
    // A lane's own access does as well as a span with gaps once it fills half of a 128-bit block.
    const bool ownsBlock = span.components > 1 && span.components * bytes >= 8 &&
                           shapes.of(getLoadStorePointerOperand(&access)).patterned();
    if (length > wanted * (ownsBlock && span.extent > wanted ? 1 : sparsestSpan) ||
        length * bytes > widestStride * std::ssize(distances))
        return std::nullopt;

    span.owners.assign(span.extent == wanted ? wanted : length, -1);
    for (const std::int64_t distance : distances) {
        for (unsigned component = 0; component < span.components; ++component) {
            const int place = span.places.emplace_back((distance - span.start) / bytes + component);
            span.shared |= std::exchange(span.owners[place], span.places.size() - 1) >= 0;
        }
    }
    return span.shared && isa<StoreInst>(access) ? std::nullopt : std::optional(span);
}

Value* Span::expand(IRBuilder<>& builder, Value* mask) const {
    if (mask && components == 1 && inOrder())
        return mask;
    const int lanes = places.size() / components;
    Type* maskType = FixedVectorType::get(builder.getInt1Ty(), lanes);
    const auto picks =
        to_vector(map_range(owners, [&](int owner) -> int { return owner < 0 ? lanes : owner / components; }));
    return builder.CreateShuffleVector(mask ? mask : Constant::getAllOnesValue(maskType),
                                       Constant::getNullValue(maskType), picks);
}

} // namespace weft::compiler
