// json_strings [FILE]: counts the strings of a JSON file, or checks random text. The pipeline is in json_strings.hpp.
#include "json_strings.hpp"

#include "checking.hpp"
#include "files.hpp"

namespace sw = sweep;

namespace {

void check_random_text() {
  constexpr std::string_view alphabet = R"("\\abc, )";
  std::string text;
  for (const int letter : examples::Random().uniform<int>(1 << 20, 0, alphabet.size() - 1)) text += alphabet[letter];

  std::vector<bool> wanted(text.size());
  for (std::size_t open = text.find('"'); open < text.size();) {
    std::size_t close = open + 1;
    while (close < text.size() && text[close] != '"') close += text[close] == '\\' ? 2 : 1;
    for (std::size_t i = open; i < std::min(close, text.size()); ++i) wanted[i] = true;
    open = text.find('"', close + 1);
  }
  examples::require_same("in_string", sw::to_vector(examples::json_strings(sw::from(text))).sync(), wanted);
  std::cout << "found the strings in " << text.size() << " bytes, as a loop does\n";
}

// No string may hold a line break, and the text ends with one. So the first that does shows where a quote is missing.
void report(const std::string& path) {
  const std::string text = examples::read_text(path);
  const auto byte = sw::from(text);
  const auto in_string = examples::json_strings(byte);
  const auto opens = in_string && !sw::shift(in_string, 1, false);
  const auto breaks = sw::where(in_string && (byte == '\n' || byte == '\r'), sw::iota(text.size()), std::ssize(text));

  const auto [strings, bytes, first_break] =
      sw::to_value(sw::zip(sw::reduce(opens, sw::plus), sw::reduce(in_string && !opens, sw::plus),
                           sw::reduce(breaks, sw::minimum)))
          .sync();
  if (first_break < std::ssize(text))
    throw std::runtime_error("a string on line " + std::to_string(examples::line_of(text, &text[first_break])) +
                             " is never closed");
  std::cout << examples::counted(strings, "string") << ", with " << examples::counted(bytes, "byte")
            << " between the quotes\n";
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: json_strings [FILE]\n";
    return 2;
  }
  if (argc == 2) report(argv[1]);
  else check_random_text();
} catch (const std::exception& error) {
  return examples::failed(argc == 2 ? std::string("json_strings: ") + argv[1] : "json_strings", error);
}
