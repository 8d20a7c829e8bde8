#include "flatten.hpp"

#include "interpret.hpp"

namespace differential {
namespace {

class Flattener {
public:
    std::vector<Instruction> run(const Block& body) {
        block(body, {});
        code_.push_back({Instruction::Stop});
        for (const auto& [index, label] : jumps_) {
            if (!places_.contains(label))
                throw Undefined("a jump has no target");
            code_[index].target = places_[label];
        }
        return code_;
    }

private:
    /// The program's own labels are not negative.
    using Label = int64_t;
    static constexpr Label nowhere = -1;

    struct Exits {
        Label onBreak = nowhere;
        Label onContinue = nowhere;
    };

    Label newLabel() { return --lastLabel_; }
    void place(Label label) { places_[label] = code_.size(); }
    void evaluate(const Expr& expression) { code_.push_back({Instruction::Evaluate, &expression}); }

    void jump(Label label, const Expr* tested = nullptr, Scalar value = 0) {
        jumps_.emplace_back(code_.size(), label);
        code_.push_back({tested ? Instruction::JumpIfEqual : Instruction::Jump, tested, value});
    }

    void block(const Block& statements, Exits exits) {
        for (const Statement& each : statements)
            statement(each, exits);
    }

    void branch(const Statement& s, Exits exits) {
        const Label otherwise = newLabel();
        const Label end = newLabel();
        jump(otherwise, s.expressions.data());
        block(s.blocks[0], exits);
        jump(end);
        place(otherwise);
        block(s.blocks[1], exits);
        place(end);
    }

    void loop(const Statement& s) {
        const Label top = newLabel();
        const Exits exits{newLabel(), newLabel()};
        const bool isFor = s.kind == Statement::For;
        if (isFor)
            evaluate(s.expressions[0]);
        place(top);
        if (isFor)
            jump(exits.onBreak, &s.expressions[1]);
        block(s.blocks[0], exits);
        place(exits.onContinue);
        if (isFor)
            evaluate(s.expressions[2]);
        else
            jump(exits.onBreak, s.expressions.data());
        jump(top);
        place(exits.onBreak);
    }

    void cases(const Statement& s, Exits exits) {
        exits.onBreak = newLabel();
        std::vector<Label> labels;
        for (size_t i = 0; i < s.blocks.size(); ++i)
            jump(labels.emplace_back(newLabel()), i + 1 < s.blocks.size() ? s.expressions.data() : nullptr,
                 static_cast<Scalar>(i));
        for (size_t i = 0; i < s.blocks.size(); ++i) {
            place(labels[i]);
            block(s.blocks[i], exits);
        }
        place(exits.onBreak);
    }

    void statement(const Statement& s, Exits exits) {
        switch (s.kind) {
        case Statement::Evaluate: evaluate(s.expressions[0]); break;
        case Statement::If: branch(s, exits); break;
        case Statement::For:
        case Statement::DoWhile: loop(s); break;
        case Statement::Switch: cases(s, exits); break;
        case Statement::Break: jump(exits.onBreak); break;
        case Statement::Continue: jump(exits.onContinue); break;
        case Statement::Return: code_.push_back({Instruction::Stop}); break;
        case Statement::Label: place(s.number); break;
        case Statement::Goto: jump(s.number); break;
        case Statement::Barrier:
        case Statement::SubGroupCall: code_.push_back({.kind = Instruction::Stop, .statement = &s}); break;
        }
    }

    std::vector<Instruction> code_;
    std::vector<std::pair<size_t, Label>> jumps_;
    std::map<Label, size_t> places_;
    Label lastLabel_ = nowhere;
};

} // namespace

std::vector<Instruction> flatten(const Block& body) {
    return Flattener().run(body);
}

} // namespace differential
