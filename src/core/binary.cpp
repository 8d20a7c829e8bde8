#include "core/binary.hpp"

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/record.hpp"

namespace weft::core {
namespace {

constexpr std::string_view magic = "WEFTPROG";
constexpr std::uint64_t version = 1;
constexpr std::string_view bitcodeSection = "bitcode";

} // namespace

Binary::Binary(cl_program_binary_type type, std::string_view bitcode)
    : type_(type),
      bytes_(std::string(magic) + RecordWriter().add(version).add(type).add(bitcodeSection).add(bitcode).bytes()),
      bitcodeStart_(bytes_.size() - bitcode.size()), bitcodeBytes_(bitcode.size()) {
    bytes_ = seal(std::move(bytes_));
}

Binary Binary::parse(std::string_view bytes) {
    require(bytes.starts_with(magic), CL_INVALID_BINARY, "the binary is not one of Weft's");
    const auto contents = unseal(bytes);
    require(contents.has_value(), CL_INVALID_BINARY, "the binary has been altered or cut short");
    Binary binary;
    try {
        RecordReader reader(contents->substr(magic.size()));
        const std::uint64_t found = reader.number();
        require(found == version, CL_INVALID_BINARY,
                "the binary's format is version {}, and this Weft reads version {}", found, version);
        const std::uint64_t type = reader.number();
        require(type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT || type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                    type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
                CL_INVALID_BINARY, "the binary's type, {}, is unknown", type);
        binary.type_ = static_cast<cl_program_binary_type>(type);
        while (!reader.atEnd()) {
            const std::string_view name = reader.text();
            const std::string_view section = reader.text();
            if (name == bitcodeSection) {
                binary.bitcodeStart_ = section.data() - bytes.data();
                binary.bitcodeBytes_ = section.size();
            }
        }
    } catch (const std::out_of_range&) {
        fail(CL_INVALID_BINARY, "a section runs past the end of the binary");
    }
    require(binary.bitcodeBytes_ != 0, CL_INVALID_BINARY, "the binary holds no bitcode");
    binary.bytes_ = bytes;
    return binary;
}

} // namespace weft::core
