#include "generate.hpp"

#include "scope.hpp"

namespace differential {
namespace {

constexpr int maxDepth = 5;
constexpr int maxRepeats = 60;
constexpr std::array atomicOps{Op::Add, Op::Subtract, Op::Min, Op::Max, Op::And, Op::Or, Op::Xor};
constexpr int countersPerOp = 5;

/// Where a statement stands.
struct Place {
    struct Labels {
        Dependence control;
        int64_t first;
        int count;
        /// Every goto uses some up, so that cycles end.
        Expr fuel;
    };

    /// What decides whether, and how often, the statement runs. A jump may depend on no more than its target does.
    Dependence control = 0;
    std::optional<Dependence> breakTarget = {};
    std::optional<Dependence> continueTarget = {};
    std::optional<Labels> labels = {};
    /// Nothing later waits for other work-items, so any of them may return.
    bool afterLastCollective = false;
    int depth = 0;
    int repeats = 1;

    Place inside(Dependence decidedBy, int times = 1) const {
        Place inner = *this;
        inner.control |= decidedBy;
        inner.repeats *= times;
        ++inner.depth;
        return inner;
    }

    bool allows(Dependence collective) const { return !afterLastCollective && within(control, collective); }
};

void append(Block& block, const Block& more) {
    block.insert(block.end(), more.begin(), more.end());
}

class Statements {
public:
    explicit Statements(Scope& scope) : scope_(scope), random_(scope.random), make_(scope) {}

    void run(int size) {
        if (scope_.has("atomics")) {
            counters_ = std::ssize(scope_.program.arrays);
            scope_.program.arrays.push_back(
                {"counters", Array::Global, random_.pick({intType, uintType}), (atomicOps.size() * countersPerOp) + 2});
        }
        const bool collectives = scope_.has("barriers") || scope_.has("sub-groups");
        Block& body = scope_.program.body;
        for (budget_ = size; budget_ > 0;)
            append(body, statement({.afterLastCollective = !collectives || budget_ < size / 4}));
        for (const Atom& atom : scope_.atoms)
            for (int i = 0; atom.assignable && i < atom.value.type.width; ++i)
                body.push_back(trace(component(atom.value, i)));
    }

private:
    static Expr component(const Expr& variable, int i) {
        return variable.type.width == 1 ? variable : Expr{Op::Swizzle, variable.type.scalar(), {variable}, i};
    }

    Statement trace(Expr value) {
        if (value.type.bits == 64)
            value = binary(Op::Xor, value, binary(Op::ShiftRight, value, 32));
        const Expr slot = make_.element(scope_.regions[0], onAnything, 0);
        return assign(slot, binary(Op::Add, binary(Op::Multiply, slot, 31), make_.coerce(uintType, value)));
    }

    Expr counter(const Place& place, Type type) {
        const Expr variable = scope_.fresh("i", type);
        scope_.atoms.push_back({variable, place.control, true});
        return variable;
    }

    /// What a new branch or loop depends on. Kernels with collectives need uniform ones more often.
    Dependence decision(const Place& place) {
        return make_.part(place.allows(onGroup) && random_.chance(0.5) ? onGroup : onAnything);
    }

    Block block(const Place& place, int longest = 3) {
        Block statements;
        for (int count = random_.between(1, longest); count > 0; --count)
            append(statements, statement(place));
        return statements;
    }

    Block statement(const Place& place) {
        using Maker = Block (Statements::*)(const Place&);
        const bool nests = --budget_ > 0 && place.depth < maxDepth;
        const bool repeats = nests && place.repeats * 4 <= maxRepeats;
        const bool barriers = scope_.has("barriers") && place.allows(onGroup);
        std::vector<Maker> makers;
        const auto offer = [&](Maker maker, size_t weight, bool possible = true) {
            makers.insert(makers.end(), possible ? weight : 0, maker);
        };
        offer(&Statements::assignment, 8);
        offer(&Statements::store, 6);
        offer(&Statements::observation, 3);
        offer(&Statements::jump, place.depth > 0 ? 5 : 1);
        offer(&Statements::atomic, 3, scope_.has("atomics"));
        offer(&Statements::branch, 6, nests);
        offer(&Statements::loop, 5, repeats && scope_.has("loops"));
        offer(&Statements::cases, 2, nests && scope_.has("switch"));
        offer(&Statements::labelled, 2, repeats && scope_.has("goto"));
        offer(&Statements::barrier, 2, barriers);
        offer(&Statements::exchange, 7, barriers);
        offer(&Statements::reduction, 1, barriers && repeats);
        offer(&Statements::subGroupCall, 5, scope_.has("sub-groups") && place.allows(onSubGroup));
        Block result;
        while (result.empty()) // A maker that finds nothing to work on returns nothing.
            result = (this->*random_.pick(makers))(place);
        return result;
    }

    Block assignment(const Place& place) {
        const Atom atom = *scope_.pickIf(
            scope_.atoms, [&](const Atom& each) { return each.assignable && within(place.control, each.dependence); });
        const Expr target =
            random_.chance(0.3) ? component(atom.value, random_.between(0, atom.value.type.width - 1)) : atom.value;
        const Expr value = make_.value(target.type, make_.part(atom.dependence), random_.between(1, 3));
        const bool accumulate = target.type.kind != Type::Float && random_.chance(0.6);
        return {assign(target, accumulate ? binary(random_.pick({Op::Add, Op::Xor}), target, value) : value)};
    }

    Block store(const Place& place) {
        const auto region = scope_.pickIf(scope_.regions, [&](const Region& each) {
            return each.array != scope_.regions[0].array && each.use != Region::ReadOnly &&
                   within(place.control, each.dependence);
        });
        return {storeTo(*region)};
    }

    Statement storeTo(const Region& region) {
        const Expr target = make_.element(region, region.dependence, 1, true);
        const Expr value = make_.value(target.type, make_.part(region.dependence), 2);
        return region.use == Region::Atomics
                   ? Statement{Statement::Evaluate, {atomicCall(region.atomic, target, value)}}
                   : assign(target, value);
    }

    Block observation(const Place& /*place*/) { return {trace(make_.value(make_.integerType(), onAnything, 2))}; }

    static Expr atomicCall(Op op, const Expr& target, const Expr& value) {
        return {Op::Atomic, target.type, {target, value}, static_cast<int64_t>(op)};
    }

    /// Each counter sees one function, so the order does not matter.
    Block atomic(const Place& /*place*/) {
        const Array counters = scope_.program.arrays[counters_];
        const Type type = counters.element;
        const auto at = [&](const Expr& index) { return Expr{Op::Element, type, {index}, counters_}; };
        if (random_.chance(0.25)) {
            // The tickets go to work-items in any order, but each is handed out once.
            const auto last = static_cast<int64_t>(counters.size) - 1;
            const Expr ticket = atomicCall(Op::Add, at(constant(intType, last)), constant(type, 1));
            return {{Statement::Evaluate,
                     {atomicCall(Op::Add, at(constant(intType, last - 1)), binary(Op::Xor, ticket, 0x155))}}};
        }
        const int which = random_.between<int>(0, atomicOps.size() - 1);
        const Expr index = convert(intType, make_.index(countersPerOp, make_.part(onAnything), 1));
        const Expr target = at(binary(Op::ExactAdd, index, which * countersPerOp));
        return {{Statement::Evaluate,
                 {atomicCall(atomicOps.at(which), target, make_.value(type, make_.part(onAnything), 1))}}};
    }

    Block branch(const Place& place) {
        const Dependence decidedBy = decision(place);
        const Place inner = place.inside(decidedBy);
        return {{Statement::If,
                 {make_.condition(decidedBy, 1)},
                 {block(inner), random_.chance(0.45) ? block(inner) : Block()}}};
    }

    Block loop(const Place& place) {
        const int trips = random_.between(2, std::min(9, maxRepeats / place.repeats));
        Place inner = place.inside(decision(place), trips);
        inner.breakTarget = inner.continueTarget = inner.control;
        const Type type = random_.chance(0.7) ? intType : make_.integerType();
        const auto upTo = [&](int limit) {
            return random_.chance(0.4) ? constant(type, limit)
                                       : convert(type, make_.index(limit + 1, make_.part(inner.control), 1));
        };
        const Expr start = random_.chance(0.7) ? constant(type, 0) : upTo(1);
        const Expr bound = upTo(trips);
        const Expr extra = make_.condition(make_.part(inner.control), 1);
        const Expr i = counter(inner, type);
        const Expr step =
            binary(Op::Assign, i, binary(type == intType ? Op::ExactAdd : Op::Add, i, random_.pick({1, 1, 1, 2})));
        const bool isFor = random_.chance(0.75);
        Expr goOn = binary(Op::Less, isFor ? i : step, bound);
        if (random_.chance(0.2))
            goOn = binary(Op::AndThen, goOn, extra);
        if (isFor)
            return {{Statement::For, {binary(Op::Assign, i, start), goOn, step}, {block(inner, 4)}}};
        return {assign(i, start), {Statement::DoWhile, {goOn}, {block(inner, 4)}}};
    }

    Block cases(const Place& place) {
        const Dependence decidedBy = decision(place);
        Place inner = place.inside(decidedBy);
        inner.breakTarget = inner.control;
        const int count = random_.between(2, 5);
        Statement result{Statement::Switch, {convert(intType, make_.index(count + 1, decidedBy, 1))}};
        for (int i = 0; i < count; ++i) {
            result.blocks.push_back(block(inner, 1));
            if (random_.chance(0.7))
                result.blocks.back().push_back({Statement::Break});
        }
        return {result};
    }

    Statement goTo(const Place::Labels& labels) {
        const Expr allowed = binary(Op::AndThen, binary(Op::Less, constant(intType, 0), labels.fuel),
                                    make_.condition(make_.part(labels.control), 1));
        return when(allowed,
                    {assign(labels.fuel, binary(Op::ExactAdd, labels.fuel, -1)),
                     {.kind = Statement::Goto, .number = labels.first + random_.between(0, labels.count - 1)}});
    }

    /// Labels with jumps among them. A jump into the middle of a cycle makes the flow irreducible.
    Block labelled(const Place& place) {
        constexpr int fuel = 3;
        Place inner = place.inside(decision(place), fuel + 1);
        const Place::Labels labels{inner.control, nextLabel_, random_.between(2, 4), counter(inner, intType)};
        nextLabel_ += labels.count;
        inner.labels = labels;
        Block result{assign(labels.fuel, constant(intType, fuel)), goTo(labels)};
        for (int i = 0; i < labels.count; ++i) {
            result.push_back({.kind = Statement::Label, .number = labels.first + i});
            append(result, block(inner, 2));
            if (random_.chance(0.7))
                result.push_back(goTo(labels));
        }
        return result;
    }

    Block jump(const Place& place) {
        const Statement::Kind kind =
            random_.pick({Statement::Break, Statement::Break, Statement::Continue, Statement::Goto, Statement::Return});
        if (kind == Statement::Goto)
            return place.labels && within(place.control, place.labels->control) ? Block{goTo(*place.labels)} : Block();
        std::optional<Dependence> target = kind == Statement::Break ? place.breakTarget : place.continueTarget;
        if (kind == Statement::Return)
            target =
                scope_.has("returns") ? std::optional(place.afterLastCollective ? onAnything : onGroup) : std::nullopt;
        if (!target || !within(place.control, *target))
            return {};
        Expr condition = make_.condition(make_.part(*target), 1);
        if (kind == Statement::Return) // A kernel that nearly always returns would test little.
            condition = binary(Op::AndThen, condition, make_.condition(*target, 1));
        return {when(condition, {trace(constant(uintType, budget_)), {kind}})};
    }

    // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is one of the makers.
    Block barrier(const Place& /*place*/) { return {{Statement::Barrier}}; }

    Region* idleSharedArray() {
        Region& region = scope_.regions[random_.between<size_t>(0, scope_.regions.size() - 1)];
        return region.groupStart && region.use == Region::OwnSlots ? &region : nullptr;
    }

    /// Between two barriers, work-items reach each other's elements of an array. No jump leaves that stretch.
    Block exchange(const Place& place) {
        Region* region = idleSharedArray();
        if (!region)
            return {};
        Place inner = place.inside(0);
        inner.breakTarget = inner.continueTarget = std::nullopt;
        inner.labels.reset();
        const bool atomics = scope_.has("atomics") && scope_.program.arrays[region->array].element == uintType;
        Block result{storeTo(*region), {Statement::Barrier}};
        region->use = random_.pick(
            {Region::ReadOnly, Region::ReadOnly, Region::Exclusive, atomics ? Region::Atomics : Region::ReadOnly});
        region->atomic = random_.pick(atomicOps);
        if (region->use == Region::Exclusive)
            inner.control = onAnything;

        Block body{region->use == Region::ReadOnly ? trace(make_.element(*region, onAnything, 1)) : storeTo(*region)};
        append(body, block(inner));
        if (region->use == Region::Exclusive) {
            const Expr chosen =
                random_.chance(0.7) ? constant(intType, 0) : binary(Op::ExactAdd, scope_.groupItems, -1);
            body = {when(binary(Op::Equal, scope_.localIndex, chosen), body)};
        }
        region->use = Region::OwnSlots;
        append(result, body);
        append(result, {{Statement::Barrier}, trace(make_.element(*region, onAnything, 0))});
        return result;
    }

    Block reduction(const Place& place) {
        const Region* region = idleSharedArray();
        if (!region)
            return {};
        const Expr half = counter(place, intType);
        const Expr own = make_.element(*region, onAnything, 0);
        Expr other = own;
        other.operands[0] = binary(Op::ExactAdd, region->owner, half);
        const Expr takesPart =
            binary(Op::AndThen, binary(Op::Less, scope_.localIndex, half),
                   binary(Op::Less, binary(Op::ExactAdd, scope_.localIndex, half), scope_.groupItems));
        const Expr start = random_.chance(0.5) ? constant(intType, 32) : binary(Op::Divide, scope_.groupItems, 2);
        return {{Statement::Barrier},
                {Statement::For,
                 {binary(Op::Assign, half, start), binary(Op::Less, constant(intType, 0), half),
                  binary(Op::Assign, half, binary(Op::ShiftRight, half, 1))},
                 {{when(takesPart, {assign(own, binary(Op::Add, own, other))}), {Statement::Barrier}}}},
                trace(own)};
    }

    Block subGroupCall(const Place& /*place*/) {
        const auto function = static_cast<Collective>(random_.between(0, static_cast<int>(Collective::All)));
        const bool vote = function >= Collective::Any;
        const bool scan = function == Collective::InclusiveAdd || function == Collective::ExclusiveAdd;
        // Signed sums might overflow.
        const bool sum = scan || function == Collective::ReduceAdd;
        const Type type = vote ? intType : random_.pick({uintType, ulongType, sum ? uintType : intType});
        const Dependence operand = make_.part(onAnything);
        Statement call{Statement::SubGroupCall,
                       {scope_.fresh("s", type), vote ? make_.condition(operand, 1) : make_.value(type, operand, 1)},
                       {},
                       static_cast<int64_t>(function)};
        if (function == Collective::Broadcast)
            call.expressions.push_back(
                binary(Op::Remainder, make_.value(uintType, onSubGroup, 0), id(IdFunction::SubGroupSize)));
        scope_.atoms.push_back({call.expressions[0], scan ? onAnything : onSubGroup, false, true});
        return {call};
    }

    Scope& scope_;
    host::Random& random_;
    Expressions make_;
    int budget_ = 0;
    int64_t counters_ = 0;
    int64_t nextLabel_ = 0;
};

} // namespace

Program generate(uint64_t seed, int size, const std::set<std::string>& without) {
    const std::map<std::string, double> unusual = {
        {"huge-offsets", 0.08}, {"loops", 0.85}, {"non-uniform", 0.25}, {"sub-groups", 0.15}};
    Scope scope{host::Random(seed)};
    for (const std::string& feature : allFeatures)
        if (scope.random.chance(unusual.contains(feature) ? unusual.at(feature) : 0.45) && !without.contains(feature))
            scope.features.insert(feature);
    setUp(scope);
    Statements(scope).run(scope.random.between(std::max(size / 3, 1), size));
    return scope.program;
}

} // namespace differential
