#include "compiler/build.hpp"
#include "compiler/program/bitcode.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

namespace weft::compiler {

Built link(std::span<const std::string_view> bitcodes, std::string_view linkOptions) {
    createsLibrary(linkOptions); // Only to check them: no option changes the module.
    return buildModule([&](llvm::LLVMContext& context, Built&) {
        auto linked = std::make_unique<llvm::Module>("linked", context);
        llvm::Linker linker(*linked);
        for (const std::string_view bitcode : bitcodes) {
            auto part = readModule(bitcode, context);
            // The linker would drop a link-once definition that only a later part uses.
            for (llvm::GlobalObject& global : part->global_objects())
                if (global.hasLinkOnceLinkage())
                    global.setLinkage(llvm::GlobalValue::WeakODRLinkage);
            linker.linkInModule(std::move(part)); // A conflict is diagnosed, which throws.
        }
        return linked;
    });
}

} // namespace weft::compiler
