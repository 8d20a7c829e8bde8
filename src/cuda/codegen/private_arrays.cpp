// A private array whose index is not constant lies in memory, which costs far more than choosing among a few registers.
#include "cuda/codegen/steps.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

namespace weft::cuda {
using namespace llvm;
namespace {

constexpr std::uint64_t mostChoices = 16;

/// A load or store at `first + k * step` bytes into an array, for some k.
struct Indexed {
    Instruction* access;
    std::uint64_t first = 0;
    /// Zero if the place is fixed.
    std::uint64_t step = 0;
};

class Array {
public:
    explicit Array(AllocaInst& memory)
        : memory_(memory), layout_(memory.getDataLayout()),
          bytes_(memory.getAllocationSize(layout_).value_or(TypeSize::getZero())) {
        if (!follow(memory, 0, 0))
            indexed_.clear();
    }

    [[nodiscard]] bool selectable() const { return !indexed_.empty(); }

    /// Leaves only accesses at fixed places.
    void select() {
        for (const auto& [access, first, step] : indexed_) {
            IRBuilder<> builder(access);
            Type* type = getLoadStoreType(access);
            Value* offset = offsetOf(getLoadStorePointerOperand(access), builder);
            Value* loaded = nullptr;
            for (std::uint64_t place = first; place + layout_.getTypeStoreSize(type) <= bytes_; place += step) {
                Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), &memory_, place);
                const Align alignment = commonAlignment(memory_.getAlign(), place);
                Value* held = builder.CreateAlignedLoad(type, address, alignment);
                Value* meant = builder.CreateICmpEQ(offset, ConstantInt::get(offset->getType(), place));
                if (isa<StoreInst>(access))
                    builder.CreateAlignedStore(builder.CreateSelect(meant, access->getOperand(0), held), address,
                                               alignment);
                else
                    loaded = loaded ? builder.CreateSelect(meant, held, loaded) : held;
            }
            if (loaded)
                access->replaceAllUsesWith(loaded);
            access->eraseFromParent();
        }
    }

private:
    /// False if some use of the address would keep the array in memory anyway.
    bool follow(Value& address, std::int64_t fixed, std::int64_t step) {
        return all_of(address.users(), [&](User* user) {
            if (auto* further = dyn_cast<GEPOperator>(user)) {
                SmallMapVector<Value*, APInt, 4> scales;
                APInt constant(layout_.getIndexTypeSizeInBits(address.getType()), 0);
                if (!further->collectOffset(layout_, constant.getBitWidth(), scales, constant))
                    return false;
                std::int64_t finer = step;
                for (const auto& [index, scale] : scales)
                    finer = std::gcd(finer, scale.getSExtValue());
                return follow(*further, fixed + constant.getSExtValue(), finer);
            }
            if (!isa<LoadInst, StoreInst>(user))
                return step == 0 && isa<LifetimeIntrinsic, MemIntrinsic>(user);
            auto* access = cast<Instruction>(user);
            if (access->isVolatile() || (isa<StoreInst>(access) && access->getOperand(0) == &address))
                return false;
            return step == 0 || note(*access, fixed, step);
        });
    }

    bool note(Instruction& access, std::int64_t fixed, std::int64_t step) {
        const std::uint64_t first = (fixed % step + step) % step;
        indexed_.push_back({&access, first, static_cast<std::uint64_t>(step)});
        return first + layout_.getTypeStoreSize(getLoadStoreType(&access)) <= bytes_ && bytes_ <= mostChoices * step;
    }

    Value* offsetOf(Value* address, IRBuilder<>& builder) {
        Value* offset = builder.getInt32(0);
        for (; address != &memory_; address = cast<GEPOperator>(address)->getPointerOperand()) {
            Value* part = emitGEPOffset(&builder, layout_, cast<User>(address));
            offset = builder.CreateAdd(offset, builder.CreateTrunc(part, builder.getInt32Ty()));
        }
        return offset;
    }

    AllocaInst& memory_;
    const DataLayout& layout_;
    std::uint64_t bytes_;
    SmallVector<Indexed> indexed_;
};

} // namespace

bool hasSelectableArrays(Function& body) {
    return any_of(body.getEntryBlock(), [](Instruction& instruction) {
        auto* memory = dyn_cast<AllocaInst>(&instruction);
        return memory && Array(*memory).selectable();
    });
}

void selectElements(Function& body) {
    SmallVector<AllocaInst*> arrays;
    for (Instruction& instruction : body.getEntryBlock())
        if (auto* memory = dyn_cast<AllocaInst>(&instruction))
            arrays.push_back(memory);
    for (AllocaInst* memory : arrays)
        Array(*memory).select();
}

} // namespace weft::cuda
