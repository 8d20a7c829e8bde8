#include "scope.hpp"

#include <numeric>

namespace differential {
namespace {

constexpr size_t maxGroupItems = 256;
constexpr size_t maxItems = 1200;

int product(const std::vector<size_t>& sizes) {
    return static_cast<int>(std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies()));
}

class SetUp {
public:
    explicit SetUp(Scope& scope) : scope_(scope), random_(scope.random), program_(scope.program), make_(scope) {}

    void run() {
        do
            chooseRange();
        while (static_cast<size_t>(product(range().local)) > maxGroupItems ||
               static_cast<size_t>(product(range().global)) > maxItems);
        const bool seesGroups = scope_.has("barriers") || scope_.has("sub-groups") || random_.chance(0.4);
        if (!seesGroups && random_.chance(0.5))
            program_.range.local.clear();

        addParameters();
        addGlobalIds();
        if (seesGroups)
            addGroupIds();
        addVariables();
        for (int count = scope_.has("private") ? random_.between(1, 2) : 0; count > 0; --count)
            addPrivateArray();
        addOutputs();
        for (int count = scope_.has("barriers") ? random_.between(1, 3) : 0; count > 0; --count)
            addSharedArray();
    }

private:
    const host::Range& range() const { return program_.range; }
    int dimensions() const { return static_cast<int>(range().global.size()); }

    void chooseRange() {
        host::Range range;
        const bool offset = random_.chance(0.3);
        const bool round = random_.chance(0.45);
        for (int d = 0, count = random_.pick({1, 1, 2, 2, 2, 3}); d < count; ++d) {
            const int longest = d > 0 ? 8 : count == 1 ? 128 : 64;
            const size_t local = round ? std::bit_ceil(random_.between<size_t>(1, longest))
                                       : random_.between(1, longest / (d > 0 ? 1 : 2));
            const size_t extra = scope_.has("non-uniform") ? random_.between<size_t>(0, local - 1) : 0;
            range.local.push_back(local);
            range.global.push_back((local * random_.between(1, count == 1 ? 6 : 3)) + extra);
            if (scope_.has("huge-offsets"))
                range.offset.push_back((size_t{1} << random_.pick({16, 31, 32, 40})) - random_.between(0, 20));
            else if (offset)
                range.offset.push_back(random_.between(0, 70));
        }
        program_.range = range;
    }

    int64_t addArray(const std::string& name, Array::Space space, Type element, size_t size) {
        program_.arrays.push_back({name + std::to_string(program_.arrays.size()), space, element, size});
        return std::ssize(program_.arrays) - 1;
    }

    Expr define(const std::string& name, const Expr& value, Dependence dependence) {
        const Expr variable = scope_.declare(name, intType);
        program_.body.push_back(assign(variable, convert(intType, value)));
        scope_.atoms.push_back({variable, dependence, true});
        return variable;
    }

    void addParameters() {
        for (int count = random_.between(1, 3); count > 0; --count)
            scope_.inputs.push_back(addArray("in", Array::Input, make_.anyType().scalar(), inputSize));
        const auto width = static_cast<Scalar>(range().global[0]);
        scope_.atoms.push_back({scope_.declare("limit", intType, random_.between(width / 2, width)), 0, true});
        scope_.atoms.push_back({scope_.declare("few", intType, random_.between(0, 5)), 0, true});
        const Type type = make_.integerType();
        scope_.atoms.push_back({scope_.declare("any", type, wrap(type, random_.bits()))});
    }

    /// Row-major, as the linear ids are.
    Expr linear(const std::function<Expr(int)>& coordinate, IdFunction size) const {
        Expr sum = convert(intType, coordinate(dimensions() - 1));
        for (int d = dimensions() - 2; d >= 0; --d)
            sum = binary(Op::ExactAdd, binary(Op::ExactMultiply, sum, convert(intType, id(size, d))),
                         convert(intType, coordinate(d)));
        return sum;
    }

    void addGlobalIds() {
        std::vector<Expr> positions;
        for (int d = 0; d < dimensions(); ++d) {
            const Expr global = id(IdFunction::GlobalId, d);
            scope_.atoms.push_back({global, onGlobalId(d), !scope_.has("huge-offsets")});
            scope_.atoms.push_back({id(IdFunction::GlobalSize, d), 0, true});
            const Expr position =
                range().offset.empty() ? global : binary(Op::Subtract, global, id(IdFunction::GlobalOffset, d));
            positions.push_back(define(std::string(1, "xyz"[d]), position, onGlobalId(d)));
        }
        const Expr byHand = linear([&](int d) { return positions[d]; }, IdFunction::GlobalSize);
        item_ = define("item", random_.chance(0.2) ? id(IdFunction::GlobalLinearId) : byHand, onAnything);
    }

    void addGroupIds() {
        Expr groupItems = id(IdFunction::LocalSize, 0);
        for (int d = 0; d < dimensions(); ++d) {
            scope_.atoms.push_back({id(IdFunction::LocalId, d), onLocalId(d), true});
            scope_.atoms.push_back({id(IdFunction::GroupId, d), onGroupId(d), true});
            scope_.atoms.push_back({id(IdFunction::LocalSize, d), onGroupId(d), true});
            if (d > 0)
                groupItems = binary(Op::Multiply, groupItems, id(IdFunction::LocalSize, d));
        }
        const Expr byHand = linear([](int d) { return id(IdFunction::LocalId, d); }, IdFunction::LocalSize);
        scope_.localIndex = define("lid", random_.chance(0.2) ? id(IdFunction::LocalLinearId) : byHand, onAnything);
        scope_.groupItems = define("items", groupItems, onGroup);
        group_ =
            define("group", linear([](int d) { return id(IdFunction::GroupId, d); }, IdFunction::NumGroups), onGroup);
        if (scope_.has("sub-groups")) {
            program_.usesSubGroups = true;
            scope_.atoms.push_back({id(IdFunction::SubGroupId), onSubGroup, true});
            scope_.atoms.push_back({id(IdFunction::SubGroupSize), onSubGroup, true});
            scope_.atoms.push_back({id(IdFunction::SubGroupLocalId), onAnything, true});
        }
    }

    void addVariables() {
        for (int i = 0, count = random_.between(4, 9); i < count; ++i) {
            const Dependence dependence = i < 2 ? onAnything : make_.part(onAnything);
            const Expr variable = scope_.fresh("v", i == 0 ? uintType : make_.anyType());
            program_.body.push_back(assign(variable, make_.value(variable.type, make_.part(dependence), 1)));
            scope_.atoms.push_back({variable, dependence, false, true});
        }
    }

    void addPrivateArray() {
        const int size = random_.pick({1, 2, 3, 4, 5, 7, 8, 13, 16, 37});
        const Type type = make_.anyType().scalar();
        const Region region{addArray("private", Array::Private, type, size), Region::Private,
                            random_.chance(0.7) ? onAnything : make_.part(onAnything)};
        const Expr i = scope_.fresh("i", intType);
        scope_.atoms.push_back({i, 0, true});
        const Expr value = binary(Op::Add, make_.value(intType, region.dependence, 1), i);
        program_.body.push_back(
            {Statement::For,
             {binary(Op::Assign, i, 0), binary(Op::Less, i, size), binary(Op::Assign, i, binary(Op::ExactAdd, i, 1))},
             {{assign({Op::Element, type, {i}, region.array}, make_.coerce(type, value))}}});
        scope_.regions.push_back(region);
    }

    /// The first output takes a running hash. The spare elements at the end show a store that goes too far.
    void addOutputs() {
        constexpr int spare = 64;
        const int items = product(range().global);
        scope_.regions.insert(scope_.regions.begin(),
                              {.array = addArray("trace", Array::Global, uintType, items + spare),
                               .use = Region::OwnSlots,
                               .owner = item_});
        for (int count = random_.between(1, 2); count > 0; --count) {
            const int slots = random_.pick({1, 2, 3, 4});
            const bool planar = random_.chance(0.5);
            const Expr reversed = binary(Op::ExactAdd, binary(Op::ExactMultiply, item_, -1), items - 1);
            scope_.regions.push_back(
                {.array = addArray("out", Array::Global, make_.integerType(), (items * slots) + spare),
                 .use = Region::OwnSlots,
                 .owner = random_.chance(0.15) ? reversed : item_,
                 .slots = slots,
                 .ownerStride = planar ? 1 : slots,
                 .slotStride = planar ? items : 1});
        }
    }

    void addSharedArray() {
        const Array::Space space = random_.pick({Array::Local, Array::Local, Array::LocalParameter, Array::Global});
        const int groupItems = product(range().local);
        int groups = 1;
        for (int d = 0; space == Array::Global && d < dimensions(); ++d)
            groups *= static_cast<int>((range().global[d] + range().local[d] - 1) / range().local[d]);
        const Type type = random_.chance(0.4) ? uintType : make_.integerType();
        const Expr start =
            space == Array::Global ? binary(Op::ExactMultiply, group_, groupItems) : constant(intType, 0);
        const Region region{.array = addArray("shared", space, type, groups * groupItems),
                            .use = Region::OwnSlots,
                            .owner = binary(Op::ExactAdd, start, scope_.localIndex),
                            .groupStart = start};
        program_.body.push_back(assign(make_.element(region, onAnything, 0), make_.value(type, onAnything, 1)));
        scope_.regions.push_back(region);
    }

    Scope& scope_;
    host::Random& random_;
    Program& program_;
    Expressions make_;
    Expr item_;
    Expr group_;
};

} // namespace

void setUp(Scope& scope) {
    SetUp(scope).run();
}

} // namespace differential
