#include "varbench/core/text/escape.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include <fmt/format.h>

namespace varbench {
namespace {

using Substitution = std::pair<std::string_view, std::string_view>;

std::string substituted(std::string_view text, std::initializer_list<Substitution> substitutions) {
  std::string result;
  while (!text.empty()) {
    const auto* match = std::ranges::find_if(
        substitutions, [&](const Substitution& candidate) { return text.starts_with(candidate.first); });
    const bool found = match != substitutions.end();
    result += found ? match->second : text.substr(0, 1);
    text.remove_prefix(found ? match->first.size() : 1);
  }
  return result;
}

/// pdfLaTeX has Greek letters only as symbols of mathematics.
std::string with_greek_as_symbols(std::string text) {
  // Each letter takes two bytes.
  for (const std::string_view entry :
       {"αalpha",   "βbeta",   "γgamma", "δdelta", "εepsilon", "ζzeta",  "ηeta",   "θtheta", "ιiota",
        "κkappa",   "λlambda", "μmu",    "νnu",    "ξxi",      "πpi",    "ρrho",   "σsigma", "τtau",
        "υupsilon", "φphi",    "χchi",   "ψpsi",   "ωomega",   "ΓGamma", "ΔDelta", "ΘTheta", "ΛLambda",
        "ΞXi",      "ΠPi",     "ΣSigma", "ΦPhi",   "ΨPsi",     "ΩOmega"}) {
    if (text.find(entry.substr(0, 2)) != std::string::npos)
      text = substituted(text, {{entry.substr(0, 2), fmt::format("$\\{}$", entry.substr(2))}});
  }
  return text;
}

}  // namespace

std::string escape_terminal(std::string_view text) {
  const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0; };
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // UTF-8 writes the second range of controls, U+0080 to U+009F, behind the byte C2.
    const bool second_range = byte(i) == 0xc2 && byte(i + 1) >= 0x80 && byte(i + 1) < 0xa0;
    if (second_range) ++i;
    if (second_range || byte(i) < 0x20 || byte(i) == 0x7f) {
      result += fmt::format("\\x{:02x}", byte(i));
    } else {
      result += text[i];
    }
  }
  return result;
}

std::string escape_markdown(std::string_view text) {
  std::string result;
  for (const char letter : escape_terminal(text)) {
    if (std::string_view("\\`*_[]|$~#").find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return substituted(result, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string escape_latex(std::string_view text) {
  // Braces keep `[` and `*` from becoming arguments of the row break before them.
  return with_greek_as_symbols(substituted(escape_terminal(text), {{"\\", "\\textbackslash{}"},
                                                                   {"^", "\\textasciicircum{}"},
                                                                   {"~", "\\textasciitilde{}"},
                                                                   {"<", "\\textless{}"},
                                                                   {">", "\\textgreater{}"},
                                                                   {"|", "\\textbar{}"},
                                                                   {"{", "\\{"},
                                                                   {"}", "\\}"},
                                                                   {"$", "\\$"},
                                                                   {"&", "\\&"},
                                                                   {"#", "\\#"},
                                                                   {"_", "\\_"},
                                                                   {"%", "\\%"},
                                                                   {"[", "{[}"},
                                                                   {"*", "{*}"},
                                                                   {"--", "-{}-{}"},
                                                                   {"µ", "$\\mu$"},
                                                                   {"×", "$\\times$"},
                                                                   {"≈", "$\\approx$"}}));
}

std::string escape_xml(std::string_view text) {
  // XML has no way to write the last two.
  return substituted(escape_terminal(text), {{"&", "&amp;"},
                                             {"<", "&lt;"},
                                             {">", "&gt;"},
                                             {"\"", "&quot;"},
                                             {"'", "&apos;"},
                                             {"\xef\xbf\xbe", "\\ufffe"},
                                             {"\xef\xbf\xbf", "\\uffff"}});
}

std::string escape_csv(std::string_view text) {
  std::string field = (text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + std::string(text);
  if (field.find_first_of(",;\"\t\r\n") == std::string::npos) return field;
  return fmt::format("\"{}\"", substituted(field, {{"\"", "\"\""}}));
}

}  // namespace varbench
