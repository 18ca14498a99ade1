#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "varbench/core/text/escape.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/reports/listing/listing.hpp"

namespace varbench {
namespace {

/// Labels with their texts, in which `backticks` mark names.
using LabelledTexts = std::vector<std::pair<std::string, std::string>>;

std::vector<std::span<const Listed>> runs_of_one_kind(std::span<const Listed> items) {
  std::vector<std::span<const Listed>> runs;
  while (!items.empty()) {
    const auto count = std::ranges::count(items, items.front().kind, &Listed::kind);
    runs.push_back(items.first(count));
    items = items.subspan(count);
  }
  return runs;
}

std::string kind_heading(const Listed& item) {
  return static_cast<char>(std::toupper(item.kind.front())) + item.kind.substr(1) + "s";
}

std::string variance_words(const Value& variance) {
  return variance.number() != nullptr ? fmt::format("{:.4g}", *variance.number()) : to_text(variance);
}

std::string technique_words(const Value& technique) {
  std::vector<std::string> notes;
  if (!*technique["covers"].flag()) notes.emplace_back("misses part of f");
  if (!technique["variance"].is_null()) notes.push_back("variance " + variance_words(technique["variance"]));
  const std::string name = fmt::format("`{}`", *technique["name"].text());
  return notes.empty() ? name : fmt::format("{} ({})", name, fmt::join(notes, "; "));
}

LabelledTexts fact_texts(const Value& facts) {
  if (facts.is_null()) return {};
  // Fewer digits than are known, so that the reference pages are the same on every machine.
  const double* const exact = facts["exact"].number();
  LabelledTexts texts{{"Exact value", exact != nullptr ? fmt::format("{:.10g}", *exact) : "unknown"}};
  if (*facts["stages"].number() > 0) texts.emplace_back("Dimension", to_text(facts["dimension"]));
  if (*facts["stages"].number() > 1) texts.emplace_back("Stages", to_text(facts["stages"]));
  if (!facts["variance"].is_null()) texts.emplace_back("Variance", variance_words(facts["variance"]));
  const auto add_list = [&](const char* label, const Value& list, auto words_of) {
    std::vector<std::string> words;
    std::ranges::transform(*list.list(), std::back_inserter(words), words_of);
    if (!words.empty()) texts.emplace_back(label, fmt::format("{}", fmt::join(words, ", ")));
  };
  add_list("Techniques", facts["techniques"], technique_words);
  add_list("Controls", facts["controls"],
           [](const Value& name) { return fmt::format("`{}`", *name.text()); });
  return texts;
}

std::string aligned_texts(const LabelledTexts& texts) {
  std::size_t width = 0;
  for (const auto& [label, text] : texts) width = std::max(width, label.size());
  std::string lines;
  for (const auto& [label, text] : texts) {
    lines += fmt::format("  {:<{}}  {}\n", escape_terminal(label), width, escape_terminal(text));
  }
  return lines;
}

/// Keeps the code spans of a help text, and escapes the rest.
std::string markdown_prose(std::string_view text) {
  std::string result;
  while (true) {
    const std::size_t open = text.find('`');
    const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) return result + escape_markdown(text);
    const std::string_view code = text.substr(open, close + 1 - open);
    // A bar would end a table's cell, even inside a code span.
    const bool is_plain = code.size() > 2 && code.find('|') == std::string_view::npos;
    result +=
        escape_markdown(text.substr(0, open)) + (is_plain ? escape_terminal(code) : escape_markdown(code));
    text.remove_prefix(close + 1);
  }
}

std::string markdown_section(const Listed& item) {
  std::string text = fmt::format("\n## {}\n\n{}\n", escape_markdown(item.name), markdown_prose(item.summary));
  if (!item.formula.empty()) text += fmt::format("\n    {}\n", escape_terminal(item.formula));
  if (!item.facts.is_null()) text += "\n";
  for (const auto& [label, fact] : fact_texts(item.facts)) {
    text += fmt::format("- {}: {}\n", label, markdown_prose(fact));
  }
  if (!item.options.empty()) text += "\n| option | default | meaning |\n|---|---|---|\n";
  for (const Option& option : item.options) {
    const std::string fallback = option.fallback.is_null() ? "" : "`" + to_text(option.fallback) + "`";
    text += fmt::format("| {} | {} | {} |\n", markdown_prose("`" + option.name + "`"),
                        markdown_prose(fallback), markdown_prose(option.help));
  }
  return text;
}

std::string markdown_page(std::span<const Listed> items) {
  const std::string& kind = items.front().kind;
  std::string text = fmt::format("# {}\n\nThis page is the output of `varbench list {}s --markdown`.\n",
                                 kind_heading(items.front()), kind);
  if (kind == "integrand") {
    text +=
        "Values are for the default options; `varbench describe 'ball(dimension=8)'` gives them for others.\n"
        "A variance is that of one sample, of `plain` or of a technique, where it has a closed form.\n"
        "\n| integrand | tags |\n|---|---|\n";
    for (const Listed& item : items) {
      text += fmt::format("| [{0}](#{0}) | {1} |\n", escape_markdown(item.name),
                          escape_markdown(fmt::format("{}", fmt::join(item.tags, ", "))));
    }
  }
  for (const Listed& item : items) text += markdown_section(item);
  return text;
}

std::string joined_kinds(std::span<const Listed> items, std::string (*text_of)(std::span<const Listed>)) {
  std::vector<std::string> texts;
  std::ranges::transform(runs_of_one_kind(items), std::back_inserter(texts), text_of);
  return fmt::format("{}", fmt::join(texts, "\n"));
}

}  // namespace

std::string listing_json(std::span<const Listed> items) {
  std::vector<std::string> lines;
  for (const Listed& item : items) {
    Value::List options;
    options.reserve(item.options.size());
    for (const Option& option : item.options) {
      options.emplace_back(
          Value::Object{{"name", option.name}, {"default", option.fallback}, {"help", option.help}});
    }
    Value::Object members{
        {"name", item.name}, {"kind", item.kind}, {"summary", item.summary}, {"options", options}};
    if (item.kind == "integrand") {
      members.emplace_back("formula", item.formula);
      members.emplace_back("tags", Value::List(item.tags.begin(), item.tags.end()));
    }
    if (const Value::Object* facts = item.facts.object())
      std::ranges::copy(*facts, std::back_inserter(members));
    lines.push_back(json_text(members));
  }
  return fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

std::string listing_text(std::span<const Listed> items) {
  return joined_kinds(items, [](std::span<const Listed> run) {
    LabelledTexts texts;
    for (const Listed& item : run) texts.emplace_back(item.name, item.summary);
    return kind_heading(run.front()) + "\n" + aligned_texts(texts);
  });
}

std::string listing_markdown(std::span<const Listed> items) { return joined_kinds(items, markdown_page); }

std::string description_text(const Listed& item) {
  const std::string name = item.facts.is_null() ? item.name : *item.facts["id"].text();
  LabelledTexts texts = fact_texts(item.facts);
  if (!item.formula.empty()) texts.emplace(texts.begin(), "Formula", item.formula);
  if (!item.tags.empty()) texts.emplace_back("Tags", fmt::format("{}", fmt::join(item.tags, ", ")));
  std::string text =
      fmt::format("{} ({})\n  {}\n", escape_terminal(name), item.kind, escape_terminal(item.summary));
  if (!texts.empty()) text += "\n" + aligned_texts(texts);

  LabelledTexts options;
  for (const Option& option : item.options) {
    options.emplace_back(
        option.fallback.is_null() ? option.name : option.name + " = " + to_text(option.fallback),
        option.help);
  }
  return options.empty() ? text : text + "\nOptions, with their defaults\n" + aligned_texts(options);
}

}  // namespace varbench
