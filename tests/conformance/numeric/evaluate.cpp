#include "numeric/numbers.hpp"

namespace conformance {
namespace {

Buffer<cl_uchar> upload(const Column& column) {
    const size_t size = column.type.bytes;
    std::vector<cl_uchar> bytes(column.values.size() * size);
    for (size_t row = 0; row < column.values.size(); ++row) {
        const uint64_t pattern = column.type.toBits(column.values[row]);
        std::memcpy(&bytes[row * size], &pattern, size);
    }
    return device().buffer(bytes);
}

std::string kernelSource(const Type& result, const std::vector<std::string>& expressions,
                         const std::vector<Column>& columns, int width) {
    std::string parameters;
    std::string body;
    char name = 'a';
    for (const Column& column : columns) {
        parameters += fmt::format(", global const {}* {}s", column.type.name, name);
        const std::string load = width == 1 ? fmt::format("{}s[i]", name) : fmt::format("vload#(i, {}s)", name);
        body += fmt::format("    {}# {} = {};\n", column.type.name, name++, load);
    }
    for (const std::string& expression : expressions) {
        body += width == 1 ? fmt::format("    out[i] = {};\n", expression)
                           : fmt::format("    vstore#({}, i, out);\n", expression);
        body += "    i += get_global_size(0);\n";
    }
    const std::string pattern =
        fmt::format("typedef {}# T;\nkernel void test(global {}* out{}) {{\n    size_t i = get_global_id(0);\n{}}}\n",
                    columns[0].type.name, result.name, parameters, body);

    std::string source = halfType.isSupported() ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "";
    for (const char character : pattern)
        source += character != '#' ? std::string(1, character) : width == 1 ? "" : std::to_string(width);
    return source;
}

bool isAcceptable(const Type& type, Number actual, Number exact, double ulps) {
    if (!type.isFloating())
        return actual == exact;
    if (std::isnan(exact) || std::isnan(actual))
        return std::isnan(exact) && std::isnan(actual);
    if (actual == type.round(exact))
        return exact != 0 || std::signbit(actual) == std::signbit(exact);
    if (exact == 0 || std::isinf(exact))
        return false;
    const Number overflow = std::ldexp(1.0L, type.maxExponent + 1);
    const auto bounded = [&](Number x) { return std::clamp(x, -overflow, overflow); };
    return ulps > 0 &&
           std::fabs(bounded(actual) - bounded(exact)) <= ulps * type.ulp(std::min(std::fabs(exact), type.most()));
}

} // namespace

std::vector<Numbers> evaluate(const Type& result, const std::vector<std::string>& expressions,
                              const std::vector<Column>& columns, int width, const std::string& options) {
    const size_t rows = columns[0].values.size();
    const Kernel kernel = device().kernel(kernelSource(result, expressions, columns, width), options);
    const auto out = device().buffer<cl_uchar>(expressions.size() * rows * result.bytes);
    std::vector<Buffer<cl_uchar>> inputs;
    for (const Column& column : columns) {
        inputs.push_back(upload(column));
        kernel.setArgument(inputs.size(), inputs.back());
    }
    kernel.run({.global = {rows / width}}, out);

    const std::vector<cl_uchar> bytes = out.read();
    std::vector<Numbers> results(expressions.size());
    for (size_t i = 0; i < expressions.size() * rows; ++i) {
        uint64_t pattern = 0;
        std::memcpy(&pattern, &bytes[i * result.bytes], result.bytes);
        results[i / rows].push_back(result.fromBits(pattern));
    }
    return results;
}

void expectAtWidth(int width, const Type& result, const std::vector<Check>& checks, const std::vector<Column>& columns,
                   const std::string& options) {
    std::vector<std::string> expressions(checks.size());
    std::ranges::transform(checks, expressions.begin(), &Check::expression);
    const std::vector<Numbers> results = evaluate(result, expressions, columns, width, options);

    for (size_t index = 0; index < checks.size(); ++index) {
        const Check& check = checks[index];
        for (size_t row = 0; row < results[index].size(); ++row) {
            std::array<Number, 3> x = {};
            for (size_t column = 0; column < columns.size(); ++column)
                x[column] = columns[column].values[row];
            if (check.applies && !check.applies(x[0], x[1], x[2]))
                continue;
            const Number exact = check.reference(x[0], x[1], x[2]);
            if (!isAcceptable(result, results[index][row], exact, check.ulps)) {
                ADD_FAILURE() << fmt::format("{} on {} at width {} is {}, not {}, for a = {}, b = {}, c = {}",
                                             check.expression, columns[0].type.name, width, results[index][row], exact,
                                             x[0], x[1], x[2]);
                break;
            }
        }
    }
}

void expectResults(const Type& result, const std::vector<Check>& checks, const std::vector<Column>& columns,
                   const std::string& options) {
    expectAtWidth(1, result, checks, columns, options);
    expectAtWidth(randomWidth(), result, checks, columns, options);
}

} // namespace conformance
