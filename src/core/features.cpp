#include "core/features.hpp"

#include "compiler/spirv.hpp"
#include "core/device.hpp"

namespace weft::core {
namespace {

constexpr cl_version version1 = CL_MAKE_VERSION(1, 0, 0);
constexpr cl_version version3 = CL_MAKE_VERSION(3, 0, 0);
constexpr cl_version version31 = CL_MAKE_VERSION(3, 1, 0);

/// Whether the translator reads more than SPIR-V 1.0 to 1.3. Older ones abort on the newer extensions too.
bool translatorIsRecent() {
    return compiler::spirvTranslator().versions > 4;
}

} // namespace

cl_version apiVersion(const DeviceInfo& device) {
    return takesRecentSpirv(device) ? version31 : version3;
}

bool takesRecentSpirv(const DeviceInfo& device) {
    return device.spirv && translatorIsRecent();
}

bool hasPipesAndDeviceQueues(const DeviceInfo& device) {
    return device.type == CL_DEVICE_TYPE_CPU;
}

std::span<const cl_name_version> commonExtensions() {
    static constexpr cl_name_version extensions[] = {
        {CL_MAKE_VERSION(1, 0, 2), "cl_ext_buffer_device_address"},
        {version1, "cl_ext_cxx_for_opencl"},
        {version1, "cl_ext_float_atomics"},
        {version1, "cl_intel_required_subgroup_size"},
        {version1, "cl_intel_subgroups"},
        {version1, "cl_intel_subgroups_char"},
        {version1, "cl_intel_subgroups_long"},
        {version1, "cl_intel_subgroups_short"},
        {version1, "cl_khr_3d_image_writes"},
        {version1, "cl_khr_byte_addressable_store"},
        {version1, "cl_khr_command_buffer"},
        {CL_MAKE_VERSION(0, 9, 5), "cl_khr_command_buffer_mutable_dispatch"},
        {version1, "cl_khr_create_command_queue"},
        {version1, "cl_khr_depth_images"},
        {version1, "cl_khr_extended_bit_ops"},
        {version1, "cl_khr_extended_versioning"},
        {version1, "cl_khr_fp16"},
        {version1, "cl_khr_fp64"},
        {version1, "cl_khr_global_int32_base_atomics"},
        {version1, "cl_khr_global_int32_extended_atomics"},
        {version1, "cl_khr_icd"},
        {version1, "cl_khr_image2d_from_buffer"},
        {version1, "cl_khr_int64_base_atomics"},
        {version1, "cl_khr_int64_extended_atomics"},
        {CL_MAKE_VERSION(2, 0, 0), "cl_khr_integer_dot_product"},
        {version1, "cl_khr_kernel_clock"},
        {version1, "cl_khr_local_int32_base_atomics"},
        {version1, "cl_khr_local_int32_extended_atomics"},
        {version1, "cl_khr_priority_hints"},
        {version1, "cl_khr_semaphore"},
        {version1, "cl_khr_srgb_image_writes"},
        {version1, "cl_khr_subgroup_ballot"},
        {version1, "cl_khr_subgroup_clustered_reduce"},
        {version1, "cl_khr_subgroup_extended_types"},
        {version1, "cl_khr_subgroup_non_uniform_arithmetic"},
        {version1, "cl_khr_subgroup_non_uniform_vote"},
        {version1, "cl_khr_subgroup_rotate"},
        {version1, "cl_khr_subgroup_shuffle"},
        {version1, "cl_khr_subgroup_shuffle_relative"},
        {version1, "cl_khr_suggested_local_work_size"},
        {version1, "cl_khr_throttle_hints"},
    };
    return extensions;
}

std::vector<cl_name_version> languageFeatures(const DeviceInfo& device) {
    std::vector<cl_name_version> features = {
        {version3, "__opencl_c_3d_image_writes"},
        {version3, "__opencl_c_atomic_order_acq_rel"},
        {version3, "__opencl_c_atomic_order_seq_cst"},
        {version3, "__opencl_c_atomic_scope_all_devices"},
        {version3, "__opencl_c_atomic_scope_device"},
        {version3, "__opencl_c_ext_fp32_global_atomic_add"},
        {version3, "__opencl_c_ext_fp32_global_atomic_min_max"},
        {version3, "__opencl_c_ext_fp32_local_atomic_add"},
        {version3, "__opencl_c_ext_fp32_local_atomic_min_max"},
        {version3, "__opencl_c_ext_fp64_global_atomic_add"},
        {version3, "__opencl_c_ext_fp64_global_atomic_min_max"},
        {version3, "__opencl_c_ext_fp64_local_atomic_add"},
        {version3, "__opencl_c_ext_fp64_local_atomic_min_max"},
        {version3, "__opencl_c_fp64"},
        {version3, "__opencl_c_generic_address_space"},
        {version3, "__opencl_c_images"},
        {version3, "__opencl_c_int64"},
        {version3, "__opencl_c_integer_dot_product_input_4x8bit"},
        {version3, "__opencl_c_integer_dot_product_input_4x8bit_packed"},
        {version3, "__opencl_c_kernel_clock_scope_device"},
        {version3, "__opencl_c_kernel_clock_scope_sub_group"},
        {version3, "__opencl_c_kernel_clock_scope_work_group"},
        {version3, "__opencl_c_program_scope_global_variables"},
        {version3, "__opencl_c_read_write_images"},
        {version3, "__opencl_c_subgroups"},
        {version3, "__opencl_c_work_group_collective_functions"},
    };
    if (hasPipesAndDeviceQueues(device))
        features.insert(features.end(), {{version3, "__opencl_c_device_enqueue"}, {version3, "__opencl_c_pipes"}});
    return features;
}

std::vector<cl_name_version> languageVersions(const DeviceInfo& device) {
    std::vector<cl_name_version> versions = {
        {version1, "OpenCL C"}, {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"}};
    if (hasPipesAndDeviceQueues(device))
        versions.push_back({CL_MAKE_VERSION(2, 0, 0), "OpenCL C"});
    versions.push_back({version3, "OpenCL C"});
    if (apiVersion(device) == version31)
        versions.push_back({version31, "OpenCL C"});
    return versions;
}

std::vector<cl_name_version> spirvVersions() {
    std::vector<cl_name_version> versions;
    versions.reserve(compiler::spirvTranslator().versions);
    for (cl_version minor = 0; minor < compiler::spirvTranslator().versions; ++minor)
        versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
    return versions;
}

std::span<const cl_name_version> spirvExtensions() {
    static constexpr cl_name_version extensions[] = {
        {version1, "cl_khr_il_program"},
        {version1, "cl_khr_spirv_linkonce_odr"},
        {version1, "cl_khr_spirv_no_integer_wrap_decoration"},
        // Only with a recent translator:
        {version1, "cl_intel_spirv_subgroups"},
        {version1, "cl_khr_expect_assume"},
        {version1, "cl_khr_spirv_queries"},
    };
    if (translatorIsRecent())
        return extensions;
    return std::span(extensions).first(compiler::spirvTranslator().versions == 0 ? 0 : 3);
}

} // namespace weft::core
