// A load of memory that the kernel does not write may read more than it needs, and so serve its neighbours too.
#include "compiler/optimize/loop_analyses.hpp"
#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/steps.hpp"

namespace weft::cuda {
using namespace llvm;
namespace {

constexpr std::int64_t wordBytes = 4;
constexpr std::int64_t widestBytes = 16;
/// Bounds the time that a load takes to find its neighbours.
constexpr std::size_t openFamilies = 64;

LoadInst* asReadOnlyLoad(Instruction& instruction) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    return load && load->isSimple() && load->hasMetadata(LLVMContext::MD_invariant_load) &&
                   load->getPointerAddressSpace() == compiler::GlobalSpace
               ? load
               : nullptr;
}

/// A load at a constant distance from the first of its family.
struct Member {
    LoadInst* load;
    std::int64_t offset;
    std::int64_t bytes;
};

class Joiner {
public:
    /// The members are in the order of their block.
    explicit Joiner(SmallVector<Member> members)
        : builder_(members.front().load), model_(*members.front().load),
          base_(members.front().load->getPointerOperand()), members_(std::move(members)) {
        sort(members_, [](const Member& a, const Member& b) { return a.offset < b.offset; });
    }

    void run() {
        // What one member's alignment tells, it tells of all.
        const Member& surest = *max_element(
            members_, [](const Member& a, const Member& b) { return a.load->getAlign() < b.load->getAlign(); });
        const std::int64_t alignment = std::min<std::int64_t>(surest.load->getAlign().value(), widestBytes);
        const std::int64_t origin = surest.offset;
        for (ArrayRef<Member> rest = members_; !rest.empty();) {
            const std::int64_t start = rest.front().offset - ((rest.front().offset - origin) & (alignment - 1));
            std::size_t count = 1;
            while (count < rest.size() &&
                   (alignment >= wordBytes ? rest[count].offset + rest[count].bytes <= start + alignment
                                           : rest[count].offset - rest[count - 1].offset <= wordBytes))
                ++count;
            if (alignment >= wordBytes)
                joinAligned(rest.take_front(count), start);
            else
                joinUnaligned(rest.take_front(count));
            rest = rest.drop_front(count);
        }
        for (const Member& member : members_)
            if (member.load->use_empty())
                member.load->eraseFromParent();
    }

private:
    Value* at(std::int64_t offset) { return builder_.CreatePtrAdd(base_, builder_.getInt64(offset)); }

    Value* read(Type* type, Value* address, std::int64_t alignment) {
        LoadInst* load = builder_.CreateAlignedLoad(type, address, Align(alignment));
        load->copyMetadata(model_, {LLVMContext::MD_invariant_load});
        return load;
    }

    /// The members lie in one aligned piece from `start`, so reading all of it stays within their page.
    void joinAligned(ArrayRef<Member> members, std::int64_t start) {
        const std::int64_t first = members.front().offset - start;
        const std::int64_t last = members.back().offset + members.back().bytes - 1 - start;
        const auto bytes = std::max<std::int64_t>(bit_ceil<std::uint64_t>((first ^ last) + 1), wordBytes);
        start += first & -bytes;
        if (members.size() < 2 || !fitWords(members, start))
            return;
        const unsigned count = bytes / wordBytes;
        Value* piece =
            read(count == 1 ? builder_.getInt32Ty() : cast<Type>(FixedVectorType::get(builder_.getInt32Ty(), count)),
                 at(start), bytes);
        SmallVector<Value*> words;
        for (unsigned word = 0; word < count; ++word)
            words.push_back(count == 1 ? piece : builder_.CreateExtractElement(piece, word));
        extract(members, start, words);
    }

    /// Reads each aligned word that holds one of the members' bytes, and shifts them into place.
    void joinUnaligned(ArrayRef<Member> members) {
        const std::int64_t start = members.front().offset;
        const std::int64_t bytes = members.back().offset + members.back().bytes - start;
        const std::size_t count = divideCeil(bytes, wordBytes);
        if (members.size() < count + 3 || !fitWords(members, start))
            return;
        const auto wordAround = [&](Value* address) {
            return builder_.CreateIntrinsic(address->getType(), Intrinsic::ptrmask,
                                            {address, builder_.getInt64(-wordBytes)});
        };
        Type* word = builder_.getInt32Ty();
        Value* first = wordAround(at(start));
        Value* shift = builder_.CreateShl(builder_.CreatePtrToInt(at(start), word), 3);
        SmallVector<Value*> words;
        for (std::size_t index = 0; index < count; ++index)
            words.push_back(read(word, builder_.CreatePtrAdd(first, builder_.getInt64(index * wordBytes)), wordBytes));
        words.push_back(bytes % wordBytes == 1 ? words.back()
                                               : read(word, wordAround(at(start + bytes - 1)), wordBytes));
        for (std::size_t index = 0; index < count; ++index)
            words[index] = builder_.CreateIntrinsic(word, Intrinsic::fshr, {words[index + 1], words[index], shift});
        extract(members, start, words);
    }

    static bool fitWords(ArrayRef<Member> members, std::int64_t start) {
        return all_of(members, [&](const Member& member) { return (member.offset - start) % member.bytes == 0; });
    }

    void extract(ArrayRef<Member> members, std::int64_t start, ArrayRef<Value*> words) {
        for (const auto [load, offset, bytes] : members) {
            Value* bits = builder_.CreateLShr(words[(offset - start) / wordBytes], (offset - start) % wordBytes * 8);
            load->replaceAllUsesWith(
                builder_.CreateBitCast(builder_.CreateTrunc(bits, builder_.getIntNTy(bytes * 8)), load->getType()));
        }
    }

    IRBuilder<> builder_;
    const LoadInst& model_;
    Value* base_;
    SmallVector<Member> members_;
};

} // namespace

void joinLoads(Function& entry) {
    compiler::LoopAnalyses analyses(entry);
    std::vector<SmallVector<Member>> families;
    for (BasicBlock& block : entry) {
        const std::size_t ownFamilies = families.size();
        for (Instruction& instruction : block) {
            LoadInst* load = asReadOnlyLoad(instruction);
            if (!load || !is_contained<unsigned>({8, 16, 32}, load->getType()->getPrimitiveSizeInBits()))
                continue;
            const auto bytes = static_cast<std::int64_t>(entry.getDataLayout().getTypeStoreSize(load->getType()));
            const auto joins = [&](SmallVector<Member>& family) {
                const auto distance = analyses.evolution.computeConstantDifference(
                    analyses.evolution.getSCEV(load->getPointerOperand()),
                    analyses.evolution.getSCEV(family.front().load->getPointerOperand()));
                if (distance)
                    family.push_back({load, distance->getSExtValue(), bytes});
                return distance.has_value();
            };
            const auto recent = MutableArrayRef(families).drop_front(ownFamilies).take_back(openFamilies);
            if (none_of(reverse(recent), joins))
                families.push_back({{load, 0, bytes}});
        }
    }
    for (SmallVector<Member>& family : families)
        if (family.size() > 1)
            Joiner(std::move(family)).run();
}

} // namespace weft::cuda
