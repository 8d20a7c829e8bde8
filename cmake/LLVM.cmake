# Defines weft_llvm: Clang and LLVM as static archives, so that libweft.so cannot clash with a host's own LLVM.

find_program(WEFT_LLVM_CONFIG NAMES llvm-config-22 REQUIRED)

function(weft_llvm_config result)
    execute_process(COMMAND "${WEFT_LLVM_CONFIG}" ${ARGN}
        OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(output UNIX_COMMAND "${output}")
    set(${result} "${output}" PARENT_SCOPE)
endfunction()

weft_llvm_config(WEFT_LLVM_BIN_DIR --bindir)
weft_llvm_config(WEFT_LLVM_LIB_DIR --libdir)
weft_llvm_config(llvm_include_dir --includedir)
weft_llvm_config(llvm_archives --link-static --libfiles
    native nvptx orcjit passes linker irreader bitwriter option coverage lto extensions
    frontenddriver frontendhlsl frontendopenmp windowsdriver)

set(clang_archives CodeGen Frontend Options Driver Serialization Parse Sema APINotes AnalysisLifetimeSafety Analysis
    ASTMatchers Edit AST Lex Support Basic)
list(TRANSFORM clang_archives REPLACE "(.+)" "${WEFT_LLVM_LIB_DIR}/libclang\\1.a")

add_library(weft_llvm INTERFACE)
target_include_directories(weft_llvm SYSTEM INTERFACE "${llvm_include_dir}")
target_link_libraries(weft_llvm INTERFACE ${clang_archives} ${llvm_archives} z zstd Threads::Threads ${CMAKE_DL_LIBS})

# The headers that nearly every pass includes; parsing them once saves several seconds a file.
set(WEFT_LLVM_COMMON_HEADERS
    <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
    <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
    <llvm/IR/PatternMatch.h> <llvm/Target/TargetMachine.h> <llvm/Transforms/Utils/BasicBlockUtils.h>
    <llvm/Transforms/Utils/Cloning.h> <llvm/Transforms/Utils/Local.h> <fmt/format.h>)
