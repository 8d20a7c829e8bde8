# Clang's own list of the built-in functions, for the language that Weft accepts, to check the library against.
set(features
    cl_khr_3d_image_writes cl_khr_depth_images cl_khr_extended_bit_ops cl_khr_fp16 cl_khr_fp64
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_int64_base_atomics
    cl_khr_int64_extended_atomics cl_khr_integer_dot_product cl_khr_local_int32_base_atomics
    cl_khr_local_int32_extended_atomics __opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel
    __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices __opencl_c_atomic_scope_device __opencl_c_fp64
    __opencl_c_images __opencl_c_int64 __opencl_c_integer_dot_product_input_4x8bit
    __opencl_c_integer_dot_product_input_4x8bit_packed __opencl_c_read_write_images __opencl_c_subgroups
    __opencl_c_generic_address_space __opencl_c_work_group_collective_functions
    cl_intel_subgroups cl_intel_subgroups_char cl_intel_subgroups_long cl_intel_subgroups_short cl_khr_kernel_clock
    __opencl_c_device_enqueue __opencl_c_kernel_clock_scope_device __opencl_c_kernel_clock_scope_sub_group
    __opencl_c_kernel_clock_scope_work_group __opencl_c_pipes __opencl_c_program_scope_global_variables)
list(JOIN features ",+" features)

# Functions that take pointers have other overloads in versions with a generic address space.
set(declare "${WEFT_CLANG}" --target=spir64 -x cl -cl-no-stdinc -include opencl-c.h -fsyntax-only
    -Xclang -ast-dump=json /dev/null -Xclang "-cl-ext=-all,+${features}")
set(keep_names | grep -o "\"_Z[^\"]*\"")
set(declared "${CMAKE_CURRENT_BINARY_DIR}/declared.txt")
add_custom_command(OUTPUT "${declared}"
    COMMAND ${declare} -cl-std=CL1.2 ${keep_names} > "${declared}"
    COMMAND ${declare} -cl-std=CL3.0 ${keep_names} >> "${declared}"
    DEPENDS CMakeLists.txt VERBATIM)

add_executable(weft-builtins-tests library.cpp "${declared}")
target_compile_definitions(weft-builtins-tests PRIVATE "WEFT_DECLARED_BUILTINS=\"${declared}\"")
target_link_libraries(weft-builtins-tests PRIVATE weft_builtins GTest::gmock GTest::gtest_main)
gtest_discover_tests(weft-builtins-tests)
