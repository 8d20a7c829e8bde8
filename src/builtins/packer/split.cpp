#include "builtins/archive.hpp"
#include "builtins/packer/packer.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <deque>
#include <stdexcept>

namespace weft::builtins {
namespace {

// Opening a chunk takes time for each symbol, while each chunk repeats about 1.5 KB of preamble.
constexpr std::size_t maxChunkSymbols = 32;
constexpr std::size_t maxChunkInstructions = 1500;

/// A module under construction, which declares whatever its definitions refer to.
class Chunk final : llvm::ValueMaterializer {
public:
    explicit Chunk(llvm::LLVMContext& context) : module_("", context) {}

    void define(llvm::Function& function) {
        auto* copy = llvm::cast<llvm::Function>(map(&function));
        for (llvm::Argument& argument : function.args())
            values_[&argument] = copy->getArg(argument.getArgNo());
        llvm::SmallVector<llvm::ReturnInst*> returns;
        llvm::CloneFunctionInto(copy, &function, values_, llvm::CloneFunctionChangeType::ClonedModule, returns, "",
                                nullptr, nullptr, this);
    }

    void define(llvm::GlobalVariable& variable) {
        llvm::cast<llvm::GlobalVariable>(map(&variable))
            ->setInitializer(llvm::cast<llvm::Constant>(map(variable.getInitializer())));
    }

    [[nodiscard]] std::string bitcode() const {
        if (llvm::verifyModule(module_, &llvm::errs()))
            throw std::runtime_error("a chunk is not valid IR");
        std::string bytes;
        llvm::raw_string_ostream stream(bytes);
        llvm::WriteBitcodeToFile(module_, stream);
        return bytes;
    }

private:
    llvm::Value* map(llvm::Value* value) { return llvm::MapValue(value, values_, llvm::RF_None, nullptr, this); }

    llvm::Value* materialize(llvm::Value* value) override {
        constexpr auto external = llvm::GlobalValue::ExternalLinkage;
        if (const auto* function = llvm::dyn_cast<llvm::Function>(value)) {
            auto* copy = llvm::Function::Create(function->getFunctionType(), external, function->getName(), module_);
            copy->copyAttributesFrom(function);
            return copy;
        }
        if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(value)) {
            auto* copy = new llvm::GlobalVariable(module_, variable->getValueType(), variable->isConstant(), external,
                                                  nullptr, variable->getName(), nullptr,
                                                  llvm::GlobalValue::NotThreadLocal, variable->getAddressSpace());
            copy->copyAttributesFrom(variable);
            return copy;
        }
        return nullptr;
    }

    llvm::Module module_;
    llvm::ValueToValueMapTy values_;
};

/// Runs of neighbours, which tend to be overloads of one name. Each variable stands alone.
std::vector<std::vector<llvm::GlobalObject*>> partition(llvm::Module& module) {
    std::vector<std::vector<llvm::GlobalObject*>> groups;
    std::size_t instructions = 0;
    for (llvm::Function& function : module) {
        if (function.isDeclaration())
            continue;
        instructions += function.getInstructionCount();
        if (groups.empty() || groups.back().size() == maxChunkSymbols || instructions > maxChunkInstructions) {
            groups.emplace_back();
            instructions = function.getInstructionCount();
        }
        groups.back().push_back(&function);
    }
    for (llvm::GlobalVariable& variable : module.globals())
        if (!variable.isDeclaration())
            groups.push_back({&variable});
    return groups;
}

} // namespace

std::string splitIntoArchive(llvm::Module& module, std::string_view unit) {
    for (llvm::GlobalObject& object : module.global_objects()) {
        if (object.hasLocalLinkage())
            object.setName(object.getName() + "." + unit);
        object.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }

    std::deque<std::string> chunks;
    Definitions definitions;
    for (const auto& group : partition(module)) {
        Chunk chunk(module.getContext());
        for (llvm::GlobalObject* object : group) {
            if (auto* function = llvm::dyn_cast<llvm::Function>(object))
                chunk.define(*function);
            else
                chunk.define(*llvm::cast<llvm::GlobalVariable>(object));
        }
        chunks.push_back(chunk.bitcode());
        for (const llvm::GlobalObject* object : group)
            definitions.emplace(object->getName(), chunks.back());
    }
    return Archive::write(definitions);
}

} // namespace weft::builtins
