#include "interpret.hpp"

#include "flatten.hpp"

#include <span>

namespace differential {
namespace {

using Value = std::array<Scalar, Type::maxWidth>;
using Triple = std::array<size_t, 3>;

constexpr size_t stepsPerItem = 50'000;

/// An element of memory, and enough of its history to find a race.
class Cell {
public:
    /// Who touches a cell, and how: Op::Element reads, Op::Assign writes, and any other is that atomic.
    struct Access {
        size_t item;
        size_t group;
        size_t barriersPassed;
        Op kind;
    };

    explicit Cell(bool defined) : defined_(defined) {}

    Scalar value() const { return value_; }

    Scalar& touch(const Access& access) {
        if (!defined_ && access.kind != Op::Assign)
            throw Undefined("a read of memory that was never written");
        defined_ = true;
        const bool newPhase =
            !phase_ || phase_->first.group != access.group || phase_->first.barriersPassed != access.barriersPassed;
        if (newPhase)
            phase_ = History{access};
        if (!launch_)
            launch_ = History{access};
        phase_->add(access, access.item != phase_->first.item);
        launch_->add(access, access.group != launch_->first.group);
        return value_;
    }

private:
    /// Accesses that nothing orders are safe if they come from one party, or are all reads or all the same atomic.
    struct History {
        Access first;
        bool severalParties = false;
        bool conflictingKinds = false;

        void add(const Access& access, bool otherParty) {
            severalParties |= otherParty;
            conflictingKinds |= access.kind != first.kind || access.kind == Op::Assign;
            if (severalParties && conflictingKinds)
                throw Undefined("a data race");
        }
    };

    Scalar value_ = 0;
    bool defined_;
    std::optional<History> phase_;
    std::optional<History> launch_;
};

/// The cells of each array, by its number. Arrays of other address spaces are empty.
using Storage = std::vector<std::vector<Cell>>;

struct Item {
    Triple localId{};
    size_t localLinearId = 0;
    size_t globalLinearId = 0;
    std::vector<Value> variables = {};
    Storage privates = {};
    size_t next = 0;
    size_t steps = 0;
    const Statement* waitingAt = nullptr;
};

Triple padded(const std::vector<size_t>& sizes, size_t rest) {
    Triple triple{rest, rest, rest};
    std::ranges::copy(sizes, triple.begin());
    return triple;
}

size_t volume(const Triple& size) {
    return size[0] * size[1] * size[2];
}

Triple coordinates(size_t linear, const Triple& size) {
    return {linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]};
}

class Interpreter {
public:
    Interpreter(const Program& program, size_t subGroupSize)
        : program_(program), code_(flatten(program.body)), subGroupSize_(subGroupSize),
          globalSize_(padded(program.range.global, 1)), fullGroupSize_(padded(program.range.local, 1)),
          offset_(padded(program.range.offset, 0)), globals_(allocate({Array::Global})) {
        for (size_t d = 0; d < 3; ++d)
            groupCount_[d] = (globalSize_[d] + fullGroupSize_[d] - 1) / fullGroupSize_[d];
    }

    Results run() {
        for (group_ = 0; group_ < volume(groupCount_); ++group_)
            runGroup();
        Results results;
        for (size_t array = 0; array < globals_.size(); ++array)
            for (const Cell& cell : globals_[array])
                results[array].push_back(cell.value());
        return results;
    }

private:
    Storage allocate(std::initializer_list<Array::Space> spaces) const {
        Storage storage;
        for (const Array& array : program_.arrays)
            storage.emplace_back(std::ranges::count(spaces, array.space) * array.size,
                                 Cell(array.space == Array::Global));
        return storage;
    }

    std::vector<Item> startGroup() {
        groupId_ = coordinates(group_, groupCount_);
        for (size_t d = 0; d < 3; ++d)
            groupSize_[d] = std::min(fullGroupSize_[d], globalSize_[d] - (groupId_[d] * fullGroupSize_[d]));
        locals_ = allocate({Array::Local, Array::LocalParameter});

        Item fresh{.privates = allocate({Array::Private})};
        for (const Variable& variable : program_.variables)
            fresh.variables.push_back({variable.argument.value_or(0)});
        std::vector<Item> items(volume(groupSize_), fresh);
        for (size_t i = 0; i < items.size(); ++i) {
            Item& item = items[i];
            item.localId = coordinates(i, groupSize_);
            item.localLinearId = i;
            for (size_t d = 3; d-- > 0;)
                item.globalLinearId = (item.globalLinearId * globalSize_[d]) + position(item, d);
        }
        return items;
    }

    void runGroup() {
        std::vector<Item> items = startGroup();
        for (barriersPassed_ = 0;; ++barriersPassed_) {
            for (size_t first = 0; first < items.size(); first += subGroupSize_)
                runSubGroup(std::span(items).subspan(first, std::min(subGroupSize_, items.size() - first)));
            if (!commonStop(items))
                return;
        }
    }

    /// Runs to the next barrier, or to the end.
    void runSubGroup(std::span<Item> items) {
        for (;;) {
            for (Item& item : items)
                resume(item);
            const Statement* stop = commonStop(items);
            if (!stop || stop->kind == Statement::Barrier)
                return;
            subGroupCall(*stop, items);
        }
    }

    static const Statement* commonStop(std::span<const Item> items) {
        if (std::ranges::any_of(items, [&](const Item& item) { return item.waitingAt != items[0].waitingAt; }))
            throw Undefined("only some work-items reach a barrier or a sub-group call");
        return items[0].waitingAt;
    }

    void resume(Item& item) {
        for (;;) {
            if (++item.steps > stepsPerItem)
                throw Undefined("a loop does not end");
            const Instruction& instruction = code_[item.next++];
            if (instruction.kind == Instruction::Stop) {
                item.waitingAt = instruction.statement;
                return;
            }
            const Scalar value = instruction.expression ? evaluate(*instruction.expression, item)[0] : 0;
            if (instruction.kind == Instruction::Jump ||
                (instruction.kind == Instruction::JumpIfEqual && value == instruction.value))
                item.next = instruction.target;
        }
    }

    void subGroupCall(const Statement& call, std::span<Item> items) {
        std::vector<Scalar> values;
        for (Item& item : items)
            values.push_back(evaluate(call.expressions[1], item)[0]);
        const auto fold = [&](Op op, Scalar result, size_t count) {
            for (const Scalar value : std::span(values).first(count))
                result = compute(op, call.expressions[1].type, result, value);
            return result;
        };
        const auto resultAt = [&](size_t lane) -> Scalar {
            switch (static_cast<Collective>(call.number)) {
            case Collective::ReduceAdd: return fold(Op::Add, 0, values.size());
            case Collective::ReduceMin: return fold(Op::Min, values[0], values.size());
            case Collective::ReduceMax: return fold(Op::Max, values[0], values.size());
            case Collective::InclusiveAdd: return fold(Op::Add, 0, lane + 1);
            case Collective::ExclusiveAdd: return fold(Op::Add, 0, lane);
            case Collective::Any: return std::ranges::any_of(values, std::identity());
            case Collective::All: return std::ranges::all_of(values, std::identity());
            case Collective::Broadcast: break;
            }
            return values[checked(evaluate(call.expressions[2], items[lane])[0], values.size())];
        };
        std::vector<Scalar> results(items.size());
        for (size_t lane = 0; lane < items.size(); ++lane)
            results[lane] = wrap(call.expressions[0].type, resultAt(lane));
        for (size_t lane = 0; lane < items.size(); ++lane)
            store(call.expressions[0], {results[lane]}, items[lane]);
    }

    static size_t checked(Scalar index, size_t size) {
        if (static_cast<size_t>(index) >= size)
            throw Undefined("an index is out of bounds");
        return index;
    }

    size_t position(const Item& item, size_t d) const { return (groupId_[d] * fullGroupSize_[d]) + item.localId[d]; }

    size_t idValue(IdFunction function, size_t d, const Item& item) const {
        const size_t lane = item.localLinearId % subGroupSize_;
        switch (function) {
        case IdFunction::GlobalId: return offset_[d] + position(item, d);
        case IdFunction::GlobalSize: return globalSize_[d];
        case IdFunction::GlobalOffset: return offset_[d];
        case IdFunction::LocalId: return item.localId[d];
        case IdFunction::LocalSize: return groupSize_[d];
        case IdFunction::GroupId: return groupId_[d];
        case IdFunction::NumGroups: return groupCount_[d];
        case IdFunction::GlobalLinearId: return item.globalLinearId;
        case IdFunction::LocalLinearId: return item.localLinearId;
        case IdFunction::SubGroupId: return item.localLinearId / subGroupSize_;
        case IdFunction::SubGroupLocalId: return lane;
        case IdFunction::SubGroupSize: break;
        }
        return std::min(subGroupSize_, volume(groupSize_) - (item.localLinearId - lane));
    }

    /// The index of an element's first component.
    size_t locate(const Expr& element, Item& item) {
        const size_t width = element.type.width;
        return checked(evaluate(element.operands[0], item)[0], program_.arrays[element.number].size / width) * width;
    }

    Scalar& touch(size_t array, size_t index, Op kind, Item& item) {
        const Array::Space space = program_.arrays[array].space;
        Storage& storage = space == Array::Global ? globals_ : space == Array::Private ? item.privates : locals_;
        return storage[array][index].touch({item.globalLinearId, group_, barriersPassed_, kind});
    }

    Value load(const Expr& element, Item& item) {
        const Array& array = program_.arrays[element.number];
        const size_t first = locate(element, item);
        Value value{};
        for (int i = 0; i < element.type.width; ++i)
            value[i] = array.space == Array::Input ? inputValue(array.element, first + i)
                                                   : touch(element.number, first + i, Op::Element, item);
        return value;
    }

    Value store(const Expr& target, const Value& value, Item& item) {
        if (target.op == Op::Variable) {
            item.variables[target.number] = value;
        } else if (target.op == Op::Swizzle) {
            item.variables[target.operands[0].number][target.number] = value[0];
        } else {
            const size_t first = locate(target, item);
            for (int i = 0; i < target.type.width; ++i)
                touch(target.number, first + i, Op::Assign, item) = value[i];
        }
        return value;
    }

    Scalar atomic(const Expr& e, Item& item) {
        const auto op = static_cast<Op>(e.number);
        const Scalar operand = evaluate(e.operands[1], item)[0];
        Scalar& cell = touch(e.operands[0].number, locate(e.operands[0], item), op, item);
        return std::exchange(cell, compute(op, e.type, cell, operand));
    }

    Value evaluate(const Expr& e, Item& item) {
        const auto operand = [&](size_t i) { return evaluate(e.operands[i], item); };
        switch (e.op) {
        case Op::Variable: return item.variables[e.number];
        case Op::Element: return load(e, item);
        case Op::Id: return {static_cast<Scalar>(idValue(static_cast<IdFunction>(e.number), operand(0)[0], item))};
        case Op::Assign: return store(e.operands[0], operand(1), item);
        case Op::Atomic: return {atomic(e, item)};
        case Op::Choose: return operand(operand(0)[0] != 0 ? 1 : 2);
        case Op::AndThen: return {operand(0)[0] != 0 && operand(1)[0] != 0};
        case Op::OrElse: return {operand(0)[0] != 0 || operand(1)[0] != 0};
        default: break;
        }
        std::array<Value, Type::maxWidth> operands; // Only the first few are used, so only those are cleared.
        std::fill_n(operands.begin(), 3, Value{});
        for (size_t i = 0; i < e.operands.size(); ++i)
            operands[i] = operand(i);
        Value result{};
        for (int i = 0; i < e.type.width; ++i)
            result[i] = component(e, operands, i);
        return result;
    }

    static Scalar component(const Expr& e, std::span<const Value> operands, int i) {
        switch (e.op) {
        case Op::Constant: return e.number;
        case Op::Convert: return convertScalar(e.type, e.operands[0].type, operands[0][i]);
        case Op::Vector: return operands[e.operands.size() == 1 ? 0 : i][0];
        case Op::Swizzle: return operands[0][(e.number >> (4 * i)) & 15];
        case Op::SelectLess: return operands[compute(Op::Less, e.type, operands[0][i], operands[1][i]) != 0 ? 2 : 3][i];
        default: return compute(e.op, e.operands[0].type, operands[0][i], operands[1][i], operands[2][i]);
        }
    }

    const Program& program_;
    std::vector<Instruction> code_;
    size_t subGroupSize_;
    Triple globalSize_;
    Triple fullGroupSize_;
    Triple offset_;
    Triple groupCount_{};
    Storage globals_;

    size_t group_ = 0;
    Triple groupId_{};
    Triple groupSize_{};
    size_t barriersPassed_ = 0;
    Storage locals_;
};

} // namespace

Results interpret(const Program& program, size_t subGroupSize) {
    return Interpreter(program, subGroupSize).run();
}

} // namespace differential
