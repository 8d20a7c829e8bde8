#include "cpu/codegen/dwarf.hpp"

#include "compiler/debug/debug_info.hpp"
#include "compiler/optimize/passes.hpp"
#include "compiler/optimize/primitives.hpp"
#include "cpu/codegen/announcement.hpp"
#include "support/record.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

namespace weft::cpu {
using namespace llvm;
using namespace compiler;
namespace {

SmallVector<Instruction*> announcementsIn(Function& function) {
    return to_vector(make_pointer_range(make_filter_range(instructions(function), announcedFrame)));
}

/// The code generator may fold a line's only load into the next line, which would leave no place for a breakpoint.
/// So each line starts with a store of its own.
void anchorLines(Function& item) {
    IRBuilder<> builder(&item.getEntryBlock().front());
    Value* anchor = builder.CreateAlloca(builder.getInt8Ty());
    for (BasicBlock& block : item) {
        unsigned line = 0;
        for (Instruction& instruction : block) {
            const DILocation* location = instruction.getDebugLoc();
            if (!location || !instruction.mayReadOrWriteMemory() ||
                std::exchange(line, location->getLine()) == location->getLine())
                continue;
            builder.SetInsertPoint(&instruction);
            builder.CreateStore(builder.getInt8(0), anchor, /*isVolatile=*/true);
        }
    }
}

/// Presents all the code of one function as inlined into it.
class Describer {
public:
    Describer(Function& function, DICompileUnit& unit)
        : function_(function), builder_(*function.getParent(), false, &unit) {
        DISubroutineType* type = builder_.createSubroutineType(builder_.getOrCreateTypeArray({nullptr}));
        DISubprogram* own = builder_.createFunction(unit.getFile(), function.getName(), {}, unit.getFile(), 0, type, 0,
                                                    DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
        builder_.finalizeSubprogram(own);
        function.setSubprogram(own);
        root_ = DILocation::getDistinct(function.getContext(), 0, 0, own);
    }

    void adoptLocations() {
        for (Instruction& instruction : instructions(function_)) {
            if (DILocation* location = instruction.getDebugLoc())
                instruction.setDebugLoc(adopted(*location));
            else if (isa<CallInst>(instruction))
                instruction.setDebugLoc(root_);
            // It holds locations too, and has served its purpose.
            instruction.setMetadata(LLVMContext::MD_loop, nullptr);
        }
    }

    /// The frame lies in the work-item's private memory, so a stack slot holds its address.
    void declareVariables() {
        const SmallVector<Instruction*> announcements = announcementsIn(function_);
        if (announcements.empty())
            return;
        BasicBlock& entry = function_.getEntryBlock();
        auto* slot = new AllocaInst(PointerType::get(function_.getContext(), 0), 0, "frame", entry.begin());
        for (Instruction* announcement : announcements) {
            new StoreInst(announcedFrame(*announcement), slot, /*isVolatile=*/true, announcement->getIterator());
            announcement->eraseFromParent();
        }
        for (const FrameVariable& each : frameVariables(*function_.getParent())) {
            SmallVector<std::uint64_t> path = {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, each.offset};
            if (each.indirect)
                path.push_back(dwarf::DW_OP_deref);
            builder_.insertDeclare(slot, each.variable, builder_.createExpression(path), adopted(*each.location),
                                   std::next(slot->getIterator()));
        }
    }

private:
    DILocation* adopted(DILocation& location) {
        LLVMContext& context = function_.getContext();
        return DILocation::get(context, location.getLine(), location.getColumn(), location.getScope(),
                               DebugLoc::appendInlinedAt(&location, root_, context, chains_));
    }

    Function& function_;
    DIBuilder builder_;
    DILocation* root_ = nullptr;
    DenseMap<const MDNode*, MDNode*> chains_;
};

/// Debuggers read sources from files, so those that the application passed in memory are given paths.
void placeSources(Module& module, RecordWriter& note) {
    DebugInfoFinder finder;
    finder.processModule(module);
    SetVector<DIFile*> files;
    for (DIScope* scope : concat<DIScope* const>(to_vector_of<DIScope*>(finder.subprograms()), finder.scopes()))
        files.insert(scope->getFile());
    for (DIFile* file : files) {
        if (!file || !file->getSource() || !file->getFilename().contains('<'))
            continue;
        const std::string path = pathForSource(file->getFilename(), *file->getSource());
        note.add(path).add(*file->getSource());
        file->replaceOperandWith(0, MDString::get(module.getContext(), path));
    }
}

} // namespace

void isolateWorkItem(Function& region) {
    const SmallVector<Instruction*> announcements = announcementsIn(region);
    if (announcements.empty())
        return;
    if (any_of(instructions(region), isSubGroupOperation)) {
        for (Instruction* announcement : announcements)
            announcement->eraseFromParent();
        return;
    }
    Function& item =
        *Function::Create(region.getFunctionType(), GlobalValue::InternalLinkage, "weft.item", region.getParent());
    // The steps that follow leave cold functions alone.
    for (const auto attribute : {Attribute::Cold, Attribute::NoInline, Attribute::OptimizeNone, Attribute::NoUnwind})
        item.addFnAttr(attribute);
    item.splice(item.end(), &region);
    for (auto [outer, inner] : zip_equal(region.args(), item.args()))
        outer.replaceAllUsesWith(&inner);
    anchorLines(item);
    IRBuilder<> builder(BasicBlock::Create(region.getContext(), "", &region));
    builder.CreateCall(&item, to_vector_of<Value*>(make_pointer_range(region.args())));
    builder.CreateRetVoid();
}

void describeInDwarf(Module& module, StringRef kernel) {
    if (module.debug_compile_units().empty())
        return;
    // In gdb 13's mode for OpenCL C, `&&` gives the opposite of its result. This unit's language chooses the mode.
    DIBuilder builder(module);
    DICompileUnit& unit =
        *builder.createCompileUnit(dwarf::DW_LANG_C99, builder.createFile(kernel, "."), "Weft", false, "", 0);
    for (Function& function : module) {
        if (function.isDeclaration())
            continue;
        Describer describer(function, unit);
        describer.adoptLocations();
        describer.declareVariables();
    }
    dump(module, kernel, "described");
    RecordWriter note;
    placeSources(module, note.add(kernel));
    Constant* bytes = ConstantDataArray::getString(module.getContext(), RecordWriter().add(note.bytes()).bytes());
    new GlobalVariable(module, bytes->getType(), true, GlobalValue::ExternalLinkage, bytes, debugNoteName);
}

} // namespace weft::cpu
