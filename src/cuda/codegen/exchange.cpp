// Where each thread loads or stores a row of its own, such as a struct, every access of a warp touches 32 lines of
// memory. If the rows pass through shared memory instead, neighbouring threads can move neighbouring pieces.
#include "compiler/optimize/primitives.hpp"
#include "cuda/codegen/accesses.hpp"
#include "cuda/codegen/steps.hpp"
#include "cuda/codegen/thread_builder.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace weft::cuda {
using namespace llvm;
namespace {

constexpr std::int64_t shortestRow = 12;
/// A longer row is cut into ones of `usualPieces`, which are whole sectors.
constexpr std::int64_t mostPieces = 10;
constexpr std::int64_t usualPieces = 8;
/// In instructions. It bounds the time to bring a row's accesses together.
constexpr std::ptrdiff_t longestMove = 4000;

/// Accesses of one thread that cover some bytes without a gap.
struct Row {
    ArrayRef<Member> members;
    /// What a thread moves at once.
    std::int64_t pieceBytes = 0;
    Value* start = nullptr;

    [[nodiscard]] std::int64_t bytes() const { return members.back().end() - members.front().offset; }
    [[nodiscard]] std::int64_t pieces() const { return bytes() / pieceBytes; }
    /// An odd number of pieces keeps the threads in different banks.
    [[nodiscard]] std::int64_t pitch() const { return (pieces() | 1) * pieceBytes; }
    [[nodiscard]] bool loads() const { return isa<LoadInst>(members.front().access); }
    [[nodiscard]] auto accesses() const { return map_range(members, std::mem_fn(&Member::access)); }
};

/// The row that starts with the first of the members, however short.
Row firstRow(ArrayRef<Member> members) {
    const std::int64_t start = members.front().offset;
    Row row{members.take_front(0), 1};
    for (std::int64_t length = 0; const Member& next : members) {
        const auto alignment = std::min<std::int64_t>(getLoadStoreAlignment(next.access).value(), widestBytes);
        // Where the next is better aligned than the start, a row of wider pieces can begin.
        if (next.offset != start + length || length > mostPieces * widestBytes || length % alignment != 0)
            break;
        row = {members.take_front(row.members.size() + 1), std::max(row.pieceBytes, alignment)};
        length += next.bytes;
    }
    const std::int64_t pieces = row.pieces() > mostPieces ? usualPieces : std::max<std::int64_t>(row.pieces(), 2);
    while (row.members.size() > 1 && row.bytes() > pieces * row.pieceBytes)
        row.members = row.members.drop_back();
    row.pieceBytes = std::gcd(row.pieceBytes, row.bytes());
    return row;
}

bool isWorthExchanging(const Row& row) {
    return row.members.size() > 1 && row.bytes() >= shortestRow && row.pieceBytes >= wordBytes && row.pieces() > 1 &&
           row.pieces() <= 2 * mostPieces;
}

/// Moves a row's loads up to the first, or its stores down to the last, if nothing is in their way.
bool bringTogether(Row& row, Accesses& accesses) {
    const auto earlier = [](const Member& a, const Member& b) { return a.access->comesBefore(b.access); };
    const Member& first = *min_element(row.members, earlier);
    Instruction* last = max_element(row.members, earlier)->access;
    if (std::distance(first.access->getIterator(), last->getIterator()) > longestMove)
        return false;
    for (Instruction* access : row.accesses())
        for (Instruction& other : row.loads() ? make_range(first.access->getIterator(), access->getIterator())
                                              : make_range(access->getIterator(), last->getIterator()))
            if (&other != access && accesses.conflict(*access, other))
                return false;

    IRBuilder<> builder(row.loads() ? first.access : last);
    const auto after = [&](Value* address, std::int64_t bytes) {
        return builder.CreatePtrAdd(address, builder.getInt64(bytes));
    };
    const std::int64_t start = row.members.front().offset;
    row.start = after(getLoadStorePointerOperand(first.access), start - first.offset);
    for (const Member& member : row.members)
        member.access->setOperand(row.loads() ? 0 : 1, after(row.start, member.offset - start));
    for (Instruction* access : row.accesses())
        if (access != &*builder.GetInsertPoint())
            access->moveBefore(builder.GetInsertPoint());
    return true;
}

/// The values that are computed from a thread's id.
DenseSet<const Value*> ownValues(Function& entry) {
    SetVector<const Value*> own;
    for (const Instruction& instruction : instructions(entry))
        if (const auto* call = dyn_cast<IntrinsicInst>(&instruction);
            call && call->getIntrinsicID() == Intrinsic::nvvm_read_ptx_sreg_tid_x)
            own.insert(call);
    for (std::size_t next = 0; next < own.size(); ++next)
        own.insert_range(own[next]->users());
    return {own.begin(), own.end()};
}

class Exchanger {
public:
    /// Each thread gets `pitch` bytes of shared memory.
    Exchanger(Function& entry, std::int64_t pitch, unsigned threads) : builder_(&entry.getEntryBlock()) {
        builder_.SetInsertPointPastAllocas(&entry);
        ArrayType* type = ArrayType::get(builder_.getInt8Ty(), pitch * threads);
        auto* memory =
            new GlobalVariable(*entry.getParent(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                               "weft_rows", nullptr, GlobalValue::NotThreadLocal, compiler::LocalSpace);
        memory->setAlignment(Align(widestBytes));
        lane_ = builder_.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_laneid, {});
        rows_ = at(memory, builder_.CreateSub(builder_.linearThreadId(), lane_), pitch);
    }

    /// The accesses stay as they are for a warp whose threads are not all there.
    void exchange(const Row& row) {
        const auto earlier = [](const Instruction* a, const Instruction* b) { return a->comesBefore(b); };
        builder_.SetInsertPoint(*min_element(row.accesses(), earlier));
        Value* whole = builder_.CreateICmpEQ(builder_.CreateIntrinsic(Intrinsic::nvvm_activemask, {}), everyone());
        Instruction* together = nullptr;
        Instruction* alone = nullptr;
        SplitBlockAndInsertIfThenElse(whole, builder_.GetInsertPoint(), &together, &alone);
        for (Instruction* access : row.accesses())
            access->moveBefore(alone->getIterator());

        builder_.SetInsertPoint(together);
        meet();
        if (row.loads()) {
            movePieces(row);
            meet();
        }
        for (const Member& member : row.members)
            useOwnRow(row, member);
        if (!row.loads()) {
            meet();
            movePieces(row);
            meet();
        }
    }

private:
    Value* everyone() { return builder_.getInt32(UINT32_MAX); }
    /// It also orders the threads' accesses.
    void meet() { builder_.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, everyone()); }

    Value* at(Value* address, Value* index, std::int64_t bytes) {
        Value* offset = builder_.CreateMul(index, builder_.getInt32(bytes));
        return builder_.CreatePtrAdd(address, builder_.CreateZExt(offset, builder_.getInt64Ty()));
    }

    void useOwnRow(const Row& row, const Member& member) {
        const std::int64_t offset = member.offset - row.members.front().offset;
        Value* place = builder_.CreatePtrAdd(at(rows_, lane_, row.pitch()), builder_.getInt64(offset));
        const Align alignment = commonAlignment(Align(row.pieceBytes), offset);
        Instruction* access = member.access;
        if (!row.loads()) {
            builder_.CreateAlignedStore(access->getOperand(0), place, alignment);
            return;
        }
        auto* either = PHINode::Create(access->getType(), 2, "", access->getParent()->getSingleSuccessor()->begin());
        access->replaceAllUsesWith(either);
        either->addIncoming(access, access->getParent());
        either->addIncoming(builder_.CreateAlignedLoad(access->getType(), place, alignment), builder_.GetInsertBlock());
    }

    /// Between the buffer and shared memory. The warp's pieces are numbered row by row, and dealt out to its threads.
    void movePieces(const Row& row) {
        Type* type = FixedVectorType::get(builder_.getInt32Ty(), row.pieceBytes / wordBytes);
        const Align alignment(row.pieceBytes);
        Value* ownStart = builder_.CreatePtrToInt(row.start, builder_.getInt64Ty());
        Value* pieces = builder_.getInt32(row.pieces());
        SmallVector<std::pair<Value*, Value*>> stores;
        for (unsigned turn = 0; turn < row.pieces(); ++turn) {
            Value* number = builder_.CreateNUWAdd(lane_, builder_.getInt32(turn * warpThreads));
            Value* owner = builder_.CreateUDiv(number, pieces);
            Value* piece = builder_.CreateURem(number, pieces);
            Value* start = builder_.CreateIntToPtr(builder_.fromLane(ownStart, owner), row.start->getType());
            Value* global = at(start, piece, row.pieceBytes);
            Value* shared = at(at(rows_, owner, row.pitch()), piece, row.pieceBytes);
            LoadInst* load = builder_.CreateAlignedLoad(type, row.loads() ? global : shared, alignment);
            if (all_of(make_pointee_range(row.accesses()), Accesses::isReadOnly))
                load->copyMetadata(*row.members.front().access, {LLVMContext::MD_invariant_load});
            stores.emplace_back(load, row.loads() ? shared : global);
        }
        for (const auto& [value, address] : stores)
            builder_.CreateAlignedStore(value, address, alignment);
    }

    ThreadBuilder builder_;
    Value* lane_ = nullptr;
    /// The warp's part of shared memory.
    Value* rows_ = nullptr;
};

} // namespace

void exchangeRows(Function& entry, const Plan& plan) {
    const DenseSet<const Value*> own = ownValues(entry);
    Accesses accesses(entry);
    const auto find = [&](unsigned opcode, bool wanted) {
        return accesses.families([&](const Instruction& access) {
            return wanted && access.getOpcode() == opcode && own.contains(getLoadStorePointerOperand(&access));
        });
    };
    std::vector<Family> families = find(Instruction::Load, plan.exchangesLoads);
    append_range(families, find(Instruction::Store, plan.exchangesStores));

    std::vector<Row> rows;
    std::int64_t pitch = 0;
    for (const Family& family : families) {
        for (ArrayRef<Member> rest = family.members; !rest.empty();) {
            Row row = firstRow(rest);
            rest = rest.drop_front(row.members.size());
            if (isWorthExchanging(row) && bringTogether(row, accesses))
                pitch = std::max(pitch, rows.emplace_back(row).pitch());
        }
    }
    if (rows.empty())
        return;
    Exchanger exchanger(entry, pitch, plan.threads);
    for (const Row& row : rows)
        exchanger.exchange(row);
}

} // namespace weft::cuda
