// One built-in function to a row, on arguments in its everyday range.

#include "workload.hpp"

namespace bench {
namespace {

struct Function {
    std::string name;
    double low;
    double high;
    bool takesTwo = false;
};

template <typename Real>
void addRow(const Function& function, const std::string& type, double tolerance) {
    const std::string source = fmt::format(R"(
        kernel void apply(global {0}* out, global const {0}* a, global const {0}* b) {{
            size_t i = get_global_id(0);
            out[i] = {1}(a[i]{2});
        }})",
                                           type, function.name, function.takesTwo ? ", b[i]" : "");
    const Workload row(fmt::format("math/{}-{}", function.name, type), {256 * kilo}, source, [=](Job& job, size_t n) {
        if (type == "double")
            job.require("cl_khr_fp64");
        const auto arguments = job.input(n, static_cast<Real>(function.low), static_cast<Real>(function.high));
        job.launch("apply", {{n}, {256}}, job.output<Real>(n, tolerance), arguments, job.input<Real>(n, -2, 2));
    });
}

[[maybe_unused]] const bool added = [] {
    for (const Function& function : std::initializer_list<Function>{{"exp", -10, 10},
                                                                    {"log", 0.01, 1000},
                                                                    {"pow", 0.1, 10, true},
                                                                    {"sin", -100, 100},
                                                                    {"cos", -100, 100},
                                                                    {"tan", -1.5, 1.5},
                                                                    {"atan2", -2, 2, true},
                                                                    {"tanh", -5, 5},
                                                                    {"erf", -3, 3},
                                                                    {"sqrt", 0, 1000},
                                                                    {"rsqrt", 0.01, 1000}}) {
        addRow<float>(function, "float", 1e-5);
        addRow<double>(function, "double", 1e-13);
    }
    return true;
}();

} // namespace
} // namespace bench
