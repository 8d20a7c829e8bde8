#include "program.hpp"

namespace differential {

std::string Type::name() const {
    constexpr std::array integers{"char", "short", "int", "long"};
    const std::string base = kind == Float ? "float" : integers.at(std::countr_zero(static_cast<unsigned>(bits / 8)));
    return (kind == Unsigned ? "u" : "") + base + (width == 1 ? "" : std::to_string(width));
}

namespace {

const std::map<Op, std::string> symbols = {{Op::AndThen, "&&"},   {Op::OrElse, "||"},   {Op::Less, "<"},
                                           {Op::LessEqual, "<="}, {Op::Equal, "=="},    {Op::NotEqual, "!="},
                                           {Op::Add, "+"},        {Op::Subtract, "-"},  {Op::Multiply, "*"},
                                           {Op::ShiftLeft, "<<"}, {Op::ExactAdd, "+"},  {Op::ExactMultiply, "*"},
                                           {Op::Divide, "/"},     {Op::Remainder, "%"}, {Op::ShiftRight, ">>"},
                                           {Op::And, "&"},        {Op::Or, "|"},        {Op::Xor, "^"}};

const std::map<Op, std::string> functions = {{Op::Min, "min"},           {Op::Max, "max"},      {Op::Clamp, "clamp"},
                                             {Op::Rotate, "rotate"},     {Op::MulHi, "mul_hi"}, {Op::AddSat, "add_sat"},
                                             {Op::Popcount, "popcount"}, {Op::Clz, "clz"}};

const std::map<Op, std::string> atomics = {{Op::Add, "add"}, {Op::Subtract, "sub"}, {Op::Min, "min"}, {Op::Max, "max"},
                                           {Op::And, "and"}, {Op::Or, "or"},        {Op::Xor, "xor"}};

constexpr std::array idCalls{"get_global_id({})",  "get_global_size({})",      "get_global_offset({})",
                             "get_local_id({})",   "get_local_size({})",       "get_group_id({})",
                             "get_num_groups({})", "get_global_linear_id()",   "get_local_linear_id()",
                             "get_sub_group_id()", "get_sub_group_local_id()", "get_sub_group_size()"};

constexpr std::array collectives{"reduce_add",         "reduce_min", "reduce_max", "scan_inclusive_add",
                                 "scan_exclusive_add", "broadcast",  "any",        "all"};

std::string literal(Type type, Scalar value) {
    if (type.width > 1)
        return fmt::format("({})({})", type.name(), literal(type.scalar(), value));
    if (type.kind == Type::Float)
        return fmt::format("{:#.9g}f", toFloat(value));
    if (type.kind == Type::Unsigned && type.bits >= 32)
        return fmt::format("{}u{}", static_cast<uint64_t>(value), type.bits == 64 ? "l" : "");
    if (type == intType && value != INT32_MIN)
        return std::to_string(value);
    return value == INT64_MIN ? "LONG_MIN" : fmt::format("({}){}", type.name(), value);
}

class Printer {
public:
    explicit Printer(const Program& program) : program_(program) {}

    std::string kernel() {
        block(program_.body);
        std::vector<std::string> parameters;
        std::string declarations;
        for (const Array& array : program_.arrays) {
            const std::string type = array.element.name();
            if (array.space == Array::Input || array.space == Array::Global)
                parameters.push_back(
                    fmt::format("global {}{}* {}", array.space == Array::Input ? "const " : "", type, array.name));
            else if (array.space == Array::LocalParameter)
                parameters.push_back(fmt::format("local {}* {}", type, array.name));
            else if (used_.contains(array.name))
                declarations += fmt::format("    {}{} {}[{}];\n", array.space == Array::Local ? "local " : "", type,
                                            array.name, array.size);
        }
        for (const Variable& variable : program_.variables) {
            if (variable.argument)
                parameters.push_back(variable.type.name() + " " + variable.name);
            else if (used_.contains(variable.name))
                declarations += fmt::format("    {} {} = 0;\n", variable.type.name(), variable.name);
        }
        return fmt::format("#pragma OPENCL FP_CONTRACT OFF\nkernel void generated(\n    {}) {{\n{}{}}}\n",
                           fmt::join(parameters, ", "), declarations, text_);
    }

private:
    std::string use(const std::string& name) { return *used_.insert(name).first; }

    std::string list(const std::vector<Expr>& operands, size_t first = 0) {
        std::string text;
        for (size_t i = first; i < operands.size(); ++i)
            text += (i == first ? "" : ", ") + bare(operands[i]);
        return text;
    }

    std::string element(const Expr& e) {
        const Array& array = program_.arrays[e.number];
        const std::string index = bare(e.operands[0]);
        if (e.type.width == 1)
            return fmt::format("{}[{}]", use(array.name), index);
        if (e.type.width == 3 || array.space != Array::Input)
            return fmt::format("vload{}({}, {})", e.type.width, index, use(array.name));
        return fmt::format("((global const {}*){})[{}]", e.type.name(), array.name, index);
    }

    std::string assignment(const Expr& target, const std::string& value) {
        if (target.op != Op::Element || target.type.width == 1)
            return bare(target) + " = " + value;
        return fmt::format("vstore{}({}, {}, {})", target.type.width, value, bare(target.operands[0]),
                           use(program_.arrays[target.number].name));
    }

    /// Signed overflow is undefined, and narrow scalars are promoted to int, so both wrap through an unsigned type.
    std::string arithmetic(const Expr& e) {
        const std::string left = enclosed(e.operands[0]);
        const std::string right = enclosed(e.operands[1]);
        const std::string& symbol = symbols.at(e.op);
        const bool wraps = e.op >= Op::Add && e.op <= Op::ShiftLeft;
        const bool isSigned = e.type.kind == Type::Signed;
        const bool promoted = e.type.width == 1 && e.type.bits < 32;
        if (wraps && e.type.width > 1 && isSigned)
            return fmt::format("as_{0}(as_{1}({2}) {3} as_{1}({4}))", e.type.name(),
                               e.type.withKind(Type::Unsigned).name(), left, symbol, right);
        if (wraps && (isSigned || promoted))
            return fmt::format("({0})(({1}){2} {3} ({1}){4})", e.type.name(), e.type.bits == 64 ? "ulong" : "uint",
                               left, symbol, right);
        const std::string plain = fmt::format("{} {} {}", left, symbol, right);
        return promoted ? fmt::format("({})({})", e.type.name(), plain) : plain;
    }

    std::string swizzle(const Expr& e) {
        const Expr& vector = e.operands[0];
        std::string text = vector.op == Op::Variable ? bare(vector) + ".s" : "(" + bare(vector) + ").s";
        for (int i = 0; i < e.type.width; ++i)
            text += std::to_string((e.number >> (4 * i)) & 15);
        return text;
    }

    std::string enclosed(const Expr& e) {
        const bool needed = symbols.contains(e.op) || e.op == Op::Choose || e.op == Op::Assign;
        return needed ? "(" + bare(e) + ")" : bare(e);
    }

    std::string bare(const Expr& e) {
        const auto operand = [&](size_t i) { return enclosed(e.operands[i]); };
        switch (e.op) {
        case Op::Constant: return literal(e.type, e.number);
        case Op::Variable: return use(program_.variables[e.number].name);
        case Op::Element: return element(e);
        case Op::Id: return fmt::format(fmt::runtime(idCalls.at(e.number)), operand(0));
        case Op::Assign: return assignment(e.operands[0], bare(e.operands[1]));
        case Op::Atomic: return fmt::format("atomic_{}(&{})", atomics.at(static_cast<Op>(e.number)), list(e.operands));
        case Op::Convert:
            return e.type.width == 1 ? fmt::format("({}){}", e.type.name(), operand(0))
                                     : fmt::format("convert_{}({})", e.type.name(), list(e.operands));
        case Op::Vector: return fmt::format("({})({})", e.type.name(), list(e.operands));
        case Op::Swizzle: return swizzle(e);
        case Op::Choose: {
            const std::string text = fmt::format("{} ? {} : {}", operand(0), operand(1), operand(2));
            return e.type.bits < 32 && e.type.width == 1 ? fmt::format("({})({})", e.type.name(), text) : text;
        }
        case Op::SelectLess:
            return fmt::format("select({}, {}, {} < {})", operand(3), operand(2), operand(0), operand(1));
        default: break;
        }
        return symbols.contains(e.op) ? arithmetic(e) : fmt::format("{}({})", functions.at(e.op), list(e.operands));
    }

    void line(const std::string& text) { text_ += std::string(4 * depth_, ' ') + text + "\n"; }

    void block(const Block& statements) {
        ++depth_;
        for (const Statement& each : statements)
            statement(each);
        --depth_;
    }

    void statement(const Statement& s) {
        const auto expression = [&](size_t i) { return bare(s.expressions[i]); };
        switch (s.kind) {
        case Statement::Evaluate: line(expression(0) + ";"); break;
        case Statement::If:
            line("if (" + expression(0) + ") {");
            block(s.blocks[0]);
            if (!s.blocks[1].empty())
                line("} else {");
            block(s.blocks[1]);
            line("}");
            break;
        case Statement::For:
            line(fmt::format("for ({}; {}; {}) {{", expression(0), expression(1), expression(2)));
            block(s.blocks[0]);
            line("}");
            break;
        case Statement::DoWhile:
            line("do {");
            block(s.blocks[0]);
            line("} while (" + expression(0) + ");");
            break;
        case Statement::Switch:
            line("switch (" + expression(0) + ") {");
            for (size_t i = 0; i < s.blocks.size(); ++i) {
                line(i + 1 == s.blocks.size() ? "default:;" : fmt::format("case {}:;", i));
                block(s.blocks[i]);
            }
            line("}");
            break;
        case Statement::Break: line("break;"); break;
        case Statement::Continue: line("continue;"); break;
        case Statement::Return: line("return;"); break;
        case Statement::Label: line(fmt::format("label{}:;", s.number)); break;
        case Statement::Goto: line(fmt::format("goto label{};", s.number)); break;
        case Statement::Barrier: line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"); break;
        case Statement::SubGroupCall: {
            const bool vote = static_cast<Collective>(s.number) >= Collective::Any; // True is any non-zero value.
            line(fmt::format("{} = {}sub_group_{}({});", expression(0), vote ? "!!" : "", collectives.at(s.number),
                             list(s.expressions, 1)));
            break;
        }
        }
    }

    const Program& program_;
    std::set<std::string> used_;
    std::string text_;
    size_t depth_ = 0;
};

} // namespace

std::string print(const Program& program) {
    return Printer(program).kernel();
}

} // namespace differential
