#include "specimen.hpp"

#include "compiler/build.hpp"
#include "compiler/compiler_stack.hpp"

#include <fmt/format.h>

namespace weft::compiler {

Specimen::Specimen(const std::string& code, Layout layout) {
    const std::string source = fmt::format(R"(kernel void specimen(global int* out, global const int* in, int n) {{
        const int x = get_global_id(0), y = get_global_id(1), lid = get_local_id(0);
        {}
    }})",
                                           code);
    const Built built = compile(source, "-w", {}, {});
    if (built.bitcode.empty())
        throw std::invalid_argument(built.log);
    const Executable program(built.bitcode);
    withCompilerStack([&] {
        prepared_ = prepare(program, program.kernels().front(), avx2Target);
        body_ = specialize({.kernel = prepared_, .facts = facts_, .candidate = 1}, layout, context_);
    });
}

} // namespace weft::compiler
