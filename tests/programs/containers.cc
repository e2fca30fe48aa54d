// Never run: the standard library gives its DWARF templates, deep inlining and cold parts.
#include <algorithm>
#include <map>
#include <string>
#include <vector>

int main(int argc, char **argv)
{
    std::vector<std::string> words(argv, argv + argc);
    std::map<std::string, int> counts;

    std::sort(words.begin(), words.end(), [](auto &a, auto &b) { return a.size() < b.size(); });
    for (const std::string &word : words)
        counts[word]++;
    return counts.at("answer");
}
