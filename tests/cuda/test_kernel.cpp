#include "test_kernel.hpp"

#include "compiler/build.hpp"
#include "compiler/compiler_stack.hpp"

#include <stdexcept>

namespace weft::cuda {
namespace {

std::optional<Ptx> generate(const compiler::Variant& variant, const Gpu& gpu) {
    std::optional<Ptx> ptx;
    compiler::withCompilerStack([&] { ptx = generatePtx(variant, gpu); });
    return ptx;
}

} // namespace

WeftLaunch launchOf(const std::array<std::uint64_t, 3>& items, const Triple& local) {
    WeftLaunch launch{};
    for (unsigned d = 0; d < 3; ++d) {
        launch.items[d] = launch.global_size[d] = items[d];
        launch.local_size[d] = launch.enqueued_local_size[d] = local[d];
        launch.num_groups[d] = items[d] / local[d];
    }
    launch.work_dim = 3;
    return launch;
}

TestKernel::TestKernel(std::string_view source, const WeftLaunch& launch, const std::string& options)
    : launch_(launch) {
    const compiler::Dialect dialect{
        .features = {"cl_khr_fp16", "cl_khr_fp64", "cl_khr_subgroup_ballot", "__opencl_c_fp64", "__opencl_c_int64",
                     "__opencl_c_images", "__opencl_c_generic_address_space", "__opencl_c_subgroups",
                     "__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
                     "__opencl_c_atomic_scope_device", "__opencl_c_program_scope_global_variables",
                     "__opencl_c_work_group_collective_functions"},
        .nvidia = true};
    const compiler::Built built = compiler::compile(source, "-cl-std=CL3.0 " + options, {}, dialect);
    if (built.bitcode.empty())
        throw std::runtime_error(built.log);
    const compiler::Executable program(built.bitcode);
    compiler::withCompilerStack([&] { prepared_ = compiler::prepare(program, program.kernels().front(), gpuTarget); });
}

Ptx TestKernel::general(const Gpu& gpu) const {
    return generate({.kernel = prepared_, .facts = {}, .candidate = 0, .typical = launch_}, gpu).value();
}

std::optional<Ptx> TestKernel::candidate(unsigned number) const {
    std::vector<std::uint32_t> sizes;
    for (std::uint32_t offset = 0; offset < offsetof(WeftLaunch, local_bytes); offset += sizeof(WeftU32))
        sizes.push_back(offset);
    const compiler::Launch launch{
        .block = std::as_bytes(std::span(&launch_, 1)), .disjoint = true, .largestBuffer = 1 << 28};
    return generate(
        {.kernel = prepared_, .facts = compiler::Facts::of(launch, sizes), .candidate = number, .typical = launch_},
        hopper);
}

std::vector<Ptx> TestKernel::candidates() const {
    std::vector<Ptx> all;
    for (unsigned number = 1; number <= 1 + rivalsPerHeat; ++number)
        if (auto next = candidate(number))
            all.push_back(std::move(*next));
    return all;
}

Ptx TestKernel::first(const std::function<bool(const Plan&)>& wanted) const {
    for (unsigned number = 1; number <= 1 + 4 * rivalsPerHeat; ++number)
        if (auto next = candidate(number); next && wanted(next->plan))
            return std::move(*next);
    throw std::runtime_error("no candidate has such a plan");
}

std::size_t occurrences(const Ptx& ptx, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = ptx.text.find(text); at != std::string::npos; at = ptx.text.find(text, at + 1))
        ++count;
    return count;
}

} // namespace weft::cuda
