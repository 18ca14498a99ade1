#include "varbench/core/text/json.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/compile.h>
#include <nlohmann/json.hpp>

#include "varbench/core/error.hpp"
#include "varbench/core/text/delimited_text.hpp"

namespace varbench {
namespace {

using Json = nlohmann::ordered_json;

/// An iterator that shows how far the parser has read, which the parser itself tells only of its own errors.
struct WatchedCursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  const char** at;

  char operator*() const { return **at; }
  WatchedCursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const WatchedCursor& other) const { return *at == *other.at; }
};

/// The library's account of a mistake, without its own position and the text read so far, and the remedy.
std::string explain_syntax(std::string_view what) {
  const auto mentions = [&](std::string_view part) { return what.find(part) != std::string_view::npos; };
  if (mentions("number overflow")) return "the number is too large; keep it below 1e308";
  what = what.substr(0, what.find("; last read"));
  if (mentions(" - ")) what.remove_prefix(what.find(" - ") + 3);
  if (mentions("unexpected end of input") || mentions("missing closing quote")) {
    return "the file is empty or cut short; complete it, and close every bracket and quote";
  }
  if (mentions("invalid literal")) {
    return R"(this is not JSON; write numbers in digits and text in straight "double quotes", and close each /*)";
  }
  if (mentions("UTF-8")) return "the text is not UTF-8; save the file as UTF-8";
  if (mentions("backslash")) return R"(a backslash stands alone; write \\, or / in a path)";
  return fmt::format(R"({}; check the commas, brackets and straight "double quotes" just before here)", what);
}

/// Receives the parser's events. It does not recurse, so that no input can overflow the stack.
class ValueBuilder {
 public:
  ValueBuilder(std::string_view text, std::string_view streamed_key, std::function<void(Value)> take,
               std::size_t max_values)
      : text_(text),
        cursor_(text.data()),
        streamed_key_(streamed_key),
        take_(std::move(take)),
        max_values_(max_values) {}

  Value parse() && {
    if (text_.find('\0') != std::string_view::npos) {
      throw InputError("the file is UTF-16 or binary; save it as JSON in UTF-8");
    }
    const char* end = text_.data() + text_.size();
    Json::sax_parse(WatchedCursor{&cursor_}, WatchedCursor{&end}, this);
    return std::move(result_);
  }

  bool null() { return add({}); }
  bool boolean(bool flag) { return add(flag); }
  bool number_integer(std::int64_t number) { return add(number); }
  bool number_unsigned(std::uint64_t number) { return add(number); }
  bool number_float(double number, const std::string& /*text*/) { return add(number); }
  bool string(std::string& text) { return add(text); }
  bool binary(Json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool end_object() { return close(std::move(open_.back().members)); }
  bool end_array() { return close(std::move(open_.back().items)); }

  bool key(std::string& key) {
    Value::Object& members = open_.back().members;
    if (std::ranges::find(members, key, &Value::Object::value_type::first) != members.end()) {
      fail(fmt::format("the key '{:.80}' stands twice; keep one", key));
    }
    if (members.size() == max_object_keys) {
      fail(fmt::format("an object has more than the limit of {} keys; remove some", max_object_keys));
    }
    members.emplace_back(key, Value());
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    fail(explain_syntax(error.what()));
  }

 private:
  /// A list, or an object once it has a key.
  struct Container {
    Value::List items;
    Value::Object members;
  };

  bool open() {
    if (std::ssize(open_) == max_nesting_depth) {
      fail(fmt::format("brackets nest deeper than the limit of {}; flatten them", max_nesting_depth));
    }
    open_.emplace_back();
    return true;
  }

  bool close(Value value) {
    open_.pop_back();
    return add(std::move(value));
  }

  bool add(Value value) {
    if (++values_ > max_values_) {
      fail(fmt::format("there are more values than the limit of {}; shorten the lists", max_values_));
    }
    if (open_.empty()) {
      result_ = std::move(value);
    } else if (!open_.back().members.empty()) {
      open_.back().members.back().second = std::move(value);
    } else if (take_ && open_.size() == 2 && !open_[0].members.empty() &&
               open_[0].members.back().first == streamed_key_) {
      take_(std::move(value));
    } else {
      open_.back().items.push_back(std::move(value));
    }
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    const std::string_view before = text_.substr(0, std::max<std::ptrdiff_t>(cursor_ - text_.data() - 1, 0));
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
    throw InputError("line {}, column {}: {}", std::ranges::count(before, '\n') + 1,
                     std::ranges::count_if(line, starts_letter) + 1, cause);
  }

  std::string_view text_;
  const char* cursor_;
  std::string_view streamed_key_;
  std::function<void(Value)> take_;
  std::size_t max_values_;
  std::size_t values_ = 0;
  std::vector<Container> open_;
  Value result_;
};

/// Blanks comments and trailing commas, so that everything else keeps its line and column.
std::string as_strict_json(std::string text) {
  const auto blank = [&](std::size_t from, std::size_t to) {
    std::replace_if(&text[from], &text[to], [](char letter) { return letter != '\n'; }, ' ');
    return to - 1;
  };
  const auto is_blank = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  };
  std::size_t last = std::string::npos;  // The last character outside blanks and comments.
  bool trailing = false;                 // Whether that is a comma after a value.
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (rest.starts_with("//")) {
      i = blank(i, std::min(text.find_first_of("\r\n", i), text.size()));
    } else if (rest.starts_with("/*")) {
      const std::size_t end = text.find("*/", i + 2);
      if (end == std::string::npos) break;  // The parser refuses it.
      i = blank(i, end + 2);
    } else if (!is_blank(text[i])) {
      if (trailing && (text[i] == ']' || text[i] == '}')) text[last] = ' ';
      trailing = text[i] == ',' && last != std::string::npos && text[last] != '[' && text[last] != '{';
      last = i;
      if (text[i] != '"') continue;
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    }
  }
  return text;
}

void append_json_string(std::string& out, const std::string& text) {
  const auto is_plain = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    ((out += '"') += text) += '"';
  } else {
    out += Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
}

void append_json(std::string& out, const Value& value) {
  if (const double* number = value.number(); number != nullptr && std::isfinite(*number)) {
    std::array<char, 32> digits;
    out.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), *number));
    if (*number == 0 && std::signbit(*number)) out += ".0";  // As an integer, it would lose its sign.
  } else if (const std::string* text = value.text()) {
    append_json_string(out, *text);
  } else if (const Value::List* list = value.list()) {
    out += '[';
    for (const Value& item : *list) {
      if (&item != list->data()) out += ',';
      append_json(out, item);
    }
    out += ']';
  } else if (const Value::Object* members = value.object()) {
    out += '{';
    for (const auto& member : *members) {
      if (&member != members->data()) out += ',';
      append_json_string(out, member.first);
      append_json(out += ':', member.second);
    }
    out += '}';
  } else {
    out += value.flag() != nullptr ? to_text(value) : "null";
  }
}

}  // namespace

Value parse_value(std::string_view text, std::size_t max_values) {
  if (text.starts_with(utf8_byte_order_mark)) text.remove_prefix(utf8_byte_order_mark.size());
  return ValueBuilder(as_strict_json(std::string(text)), {}, nullptr, max_values).parse();
}

Value parse_streaming(std::string_view text, std::string_view key, const std::function<void(Value)>& take) {
  return ValueBuilder(text, key, take, SIZE_MAX).parse();
}

std::string json_text(const Value& value) {
  std::string text;
  append_json(text, value);
  return text;
}

}  // namespace varbench
