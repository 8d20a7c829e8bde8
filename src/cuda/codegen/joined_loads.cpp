// A load of memory that the kernel does not write may read more than it needs, and so serve its neighbours too.
#include "cuda/codegen/accesses.hpp"
#include "cuda/codegen/steps.hpp"

#include <llvm/IR/IRBuilder.h>

namespace weft::cuda {
using namespace llvm;
namespace {

class Joiner {
public:
    explicit Joiner(const Family& family)
        : builder_(family.first), model_(*family.first), base_(getLoadStorePointerOperand(family.first)),
          members_(family.members) {}

    void run() {
        // What one member's alignment tells, it tells of all.
        const Member& surest = *max_element(members_, [](const Member& a, const Member& b) {
            return getLoadStoreAlignment(a.access) < getLoadStoreAlignment(b.access);
        });
        const std::int64_t alignment =
            std::min<std::int64_t>(getLoadStoreAlignment(surest.access).value(), widestBytes);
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
            if (member.access->use_empty())
                member.access->eraseFromParent();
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
        const std::int64_t last = members.back().end() - 1 - start;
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
        const std::int64_t bytes = members.back().end() - start;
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
    const Instruction& model_;
    Value* base_;
    ArrayRef<Member> members_;
};

} // namespace

void joinLoads(Function& entry) {
    const auto isNarrowAndReadOnly = [](const Instruction& access) {
        return Accesses::isReadOnly(access) &&
               is_contained<unsigned>({8, 16, 32}, access.getType()->getPrimitiveSizeInBits());
    };
    for (const Family& family : Accesses(entry).families(isNarrowAndReadOnly))
        Joiner(family).run();
}

} // namespace weft::cuda
