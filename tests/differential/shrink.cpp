#include "shrink.hpp"

#include <utility>

namespace differential {
namespace {

/// Visits every possible edit, the largest first, and carries out the chosen one.
class Editor {
public:
    explicit Editor(size_t chosen) : remaining_(chosen) {}

    bool edit(Program& program) {
        return shrinkRange(program.range) || dropStatements(program.body) || simplifyExpressions(program.body);
    }

private:
    /// Counts an edit if it is possible, and carries it out if it is the chosen one.
    template <typename Action>
    bool offer(bool possible, Action action) {
        if (!possible || remaining_-- != 0)
            return false;
        action();
        return true;
    }

    bool shrinkRange(host::Range& range) {
        for (size_t d = 0; d < range.local.size(); ++d)
            if (offer(range.global[d] > range.local[d], [&] { range.global[d] = range.local[d]; }) ||
                offer(d > 0 && range.local[d] > 1, [&] { range.global[d] = range.local[d] = 1; }))
                return true;
        return offer(!range.offset.empty(), [&] { range.offset.clear(); });
    }

    /// From the end, since later statements are what keeps earlier ones necessary.
    bool dropStatements(Block& block) {
        for (auto at = block.end(); at != block.begin();) {
            --at;
            if (offer(true, [&] { block.erase(at); }))
                return true;
            for (Block& inner : at->blocks) {
                const auto hoist = [&] {
                    const Block kept = std::move(inner);
                    block.insert(block.erase(at), kept.begin(), kept.end());
                };
                if (offer(!inner.empty(), hoist) || dropStatements(inner))
                    return true;
            }
        }
        return false;
    }

    bool simplifyExpressions(Block& block) {
        for (Statement& statement : block) {
            const bool firstIsKept = statement.kind == Statement::Evaluate || statement.kind == Statement::SubGroupCall;
            for (Expr& expression : statement.expressions)
                if (simplify(expression, firstIsKept && &expression == statement.expressions.data()))
                    return true;
            if (std::ranges::any_of(statement.blocks, [&](Block& inner) { return simplifyExpressions(inner); }))
                return true;
        }
        return false;
    }

    /// A value never comes to depend on more than it did, so that uniform conditions stay uniform.
    bool simplify(Expr& e, bool keep) {
        if (e.op == Op::Assign)
            return (e.operands[0].op == Op::Element && simplify(e.operands[0], true)) || simplify(e.operands[1], false);
        if (e.op == Op::Atomic) // Moving an atomic could make the order matter.
            return simplify(e.operands[1], false);
        if (!keep && e.op != Op::Constant) {
            for (const int value : {0, 1})
                if (offer(true, [&] { e = constant(e.type, value); }))
                    return true;
            for (const Expr& operand : e.operands)
                if (offer(operand.type == e.type, [&] { e = Expr(operand); }))
                    return true;
        }
        return std::ranges::any_of(e.operands, [&](Expr& operand) { return simplify(operand, false); });
    }

    size_t remaining_;
};

} // namespace

bool applyEdit(Program& program, size_t edit) {
    return Editor(edit).edit(program);
}

void shrink(Program& program, const std::function<bool(const Program&)>& stillFails,
            const std::function<void(size_t)>& applied, std::chrono::seconds timeLimit) {
    const auto deadline = std::chrono::steady_clock::now() + timeLimit;
    bool shrankInPass = false;
    for (size_t edit = 0; std::chrono::steady_clock::now() < deadline;) {
        Program candidate = program;
        if (!applyEdit(candidate, edit)) {
            if (!std::exchange(shrankInPass, false))
                break;
            edit = 0;
        } else if (stillFails(candidate)) {
            program = std::move(candidate);
            shrankInPass = true;
            applied(edit);
        } else {
            ++edit;
        }
    }
}

} // namespace differential
