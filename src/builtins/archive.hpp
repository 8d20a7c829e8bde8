// The built-in library's container: small bitcode modules ("chunks") and a sorted index of what they define.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace weft::builtins {

/// The chunk that defines each symbol.
using Definitions = std::map<std::string_view, std::string_view>;

/// A view of an archive's bytes, which is searched in place.
class Archive {
public:
    explicit Archive(std::string_view bytes) : bytes_(bytes) {}

    /// The bytes of an archive that holds `definitions`.
    static std::string write(const Definitions& definitions);

    /// The chunk that defines `symbol`; empty if there is none.
    [[nodiscard]] std::string_view find(std::string_view symbol) const;
    [[nodiscard]] Definitions definitions() const;

private:
    std::string_view bytes_;
};

/// The whole built-in library.
Archive embeddedLibrary();

} // namespace weft::builtins
