#pragma once

#include <clang/Basic/TargetInfo.h>

namespace weft::compiler {

/// Clang's spir64 target, but with PTX's asm constraints, and without the __SPIR__ macros, from which applications
/// would conclude that they are being compiled offline or for Intel's devices.
class NeutralTarget : public clang::TargetInfo {
public:
    explicit NeutralTarget(const clang::TargetInfo& spir) : TargetInfo(spir) {}

    void getTargetDefines(const clang::LangOptions& /*options*/, clang::MacroBuilder& /*builder*/) const override {}
    llvm::SmallVector<clang::Builtin::InfosShard> getTargetBuiltins() const override { return {}; }
    BuiltinVaListKind getBuiltinVaListKind() const override { return VoidPtrBuiltinVaList; }
    bool useFP16ConversionIntrinsics() const override { return false; }
    bool hasInt128Type() const override { return false; }
    clang::CallingConv getDefaultCallingConv() const override { return clang::CC_SpirFunction; }
    CallingConvCheckResult checkCallingConvention(clang::CallingConv convention) const override {
        return convention == clang::CC_SpirFunction || convention == clang::CC_DeviceKernel ? CCCR_OK : CCCR_Warning;
    }

    bool validateAsmConstraint(const char*& name, ConstraintInfo& info) const override {
        if (!llvm::StringRef("chrlfd").contains(*name))
            return false;
        info.setAllowsRegister();
        return true;
    }
    std::string_view getClobbers() const override { return ""; }

protected:
    llvm::ArrayRef<const char*> getGCCRegNames() const override { return {}; }
    llvm::ArrayRef<GCCRegAlias> getGCCRegAliases() const override { return {}; }
};

} // namespace weft::compiler
