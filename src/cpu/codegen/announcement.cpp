#include "cpu/codegen/announcement.hpp"

#include "cpu/codegen/dwarf.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "support/log.hpp"
#include "support/record.hpp"

#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/Object/SymbolSize.h>

#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace weft::cpu {
using namespace llvm;
namespace {

namespace fs = std::filesystem;

/// Stored code holds these paths, so they depend on nothing in the environment.
fs::path sourceFolder() {
    return fmt::format("/tmp/weft-{}", geteuid());
}

void writeSource(const fs::path& path, std::string_view contents) {
    std::error_code ignored;
    const bool written = makePrivateFolder(sourceFolder()) && !fs::is_symlink(sourceFolder(), ignored) &&
                         makePrivateFolder(path.parent_path()) &&
                         (fs::exists(path, ignored) || writeThenRename(path, contents));
    if (!written)
        log("builds", "cannot write {} for the debugger", path.native());
}

/// perf looks for this file when a sample falls outside every library.
void addToPerfMap(std::string_view kernel, const object::ObjectFile& object,
                  const RuntimeDyld::LoadedObjectInfo& loaded) {
    std::string lines;
    for (const auto& [symbol, bytes] : object::computeSymbolSizes(object))
        if (cantFail(symbol.getType()) == object::SymbolRef::ST_Function)
            lines +=
                fmt::format("{:x} {:x} {}\n",
                            loaded.getSectionLoadAddress(*cantFail(symbol.getSection())) + cantFail(symbol.getValue()),
                            bytes, kernel);
    if (const std::string path = fmt::format("/tmp/perf-{}.map", getpid()); !appendToOwnFile(path, lines))
        log("builds", "cannot write {} for perf", path);
}

} // namespace

std::string pathForSource(std::string_view name, std::string_view contents) {
    const fs::path file = name.ends_with('>') ? "source.cl" : fs::path(name).filename();
    return sourceFolder() / hexDigest(contents).substr(0, 12) / file;
}

std::shared_ptr<void> announceCode(const object::ObjectFile& object, const RuntimeDyld& linker,
                                   const RuntimeDyld::LoadedObjectInfo& loaded) {
    void* note = linker.getSymbolLocalAddress(debugNoteName);
    if (!note)
        return nullptr;
    RecordReader reader(textAt(note));
    addToPerfMap(reader.text(), object, loaded);
    while (!reader.atEnd()) {
        const fs::path path = reader.text();
        writeSource(path, reader.text());
    }
    JITEventListener* gdb = JITEventListener::createGDBRegistrationListener();
    gdb->notifyObjectLoaded(pointerToJITTargetAddress(note), object, loaded);
    return {note, [gdb](void* key) { gdb->notifyFreeingObject(pointerToJITTargetAddress(key)); }};
}

} // namespace weft::cpu
