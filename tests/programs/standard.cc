// Standard classes whose text is the same in any library.
#include <any>
#include <atomic>
#include <bitset>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Empty {
};
struct Large {
    long a, b, c, d, e;
};

// The optimizer must keep each of these whole and in memory.
template <class... T> [[gnu::always_inline]] inline void keep(T &...objects)
{
    const void *addresses[] = {&objects...};
    asm volatile("" : : "r"(addresses) : "memory");
}

[[gnu::noinline]] void settle()
{
    std::string empty, brief = "abc", lengthy(300, 'x'), binary("a\0b\033", 4);
    std::wstring wide = L"wide", long_wide = L"a long wide string";
    std::u16string narrow = u"x";
    std::string_view view = "a view";
    keep(empty, brief, lengthy, binary, wide, long_wide, narrow, view);

    std::vector<int> none, numbers{1, 2, 3};
    std::vector<bool> flags{true, false, true};
    std::vector<std::vector<std::string>> nested{{"a", "b"}, {}};
    std::span<int> slice(numbers);
    std::span<int, 3> fixed(numbers);
    std::deque<int> no_line, line;
    for (int n = 0; n < 2055; n++)
        line.push_back(n);
    line.erase(line.begin(), line.begin() + 2040);
    std::list<std::string> no_chain, chain{"x", "y"};
    std::forward_list<int> no_forward, forward{8, 9};
    std::stack<int> pile(std::deque<int>{1, 2});
    std::priority_queue<int> heap;
    heap.push(5);
    std::bitset<70> bits(5);
    std::bitset<8> few_bits(3);
    keep(none, numbers, flags, nested, slice, fixed, no_line, line, no_chain, chain, no_forward,
         forward, pile, heap, bits, few_bits);

    std::set<int> sorted{3, 1, 2, 7, 6, 5, 4};
    std::map<char, char> no_map;
    std::multimap<int, char> several{{1, 'a'}, {1, 'b'}};
    std::map<std::string, std::pair<int, bool>> table{{"k", {1, true}}, {"l", {2, false}}};
    std::unordered_map<int, std::string> no_hashed, hashed{{5, "five"}};
    std::unordered_multiset<long> seen{42, 42};
    keep(sorted, no_map, several, table, no_hashed, hashed, seen);

    auto in_vector = numbers.begin() + 1;
    auto in_flags = flags.begin() + 1;
    auto in_deque = line.begin();
    auto in_list = chain.begin();
    auto in_forward = forward.cbegin();
    auto in_set = sorted.begin();
    auto in_map = table.begin();
    std::list<std::string>::iterator nowhere{};
    keep(in_vector, in_flags, in_deque, in_list, in_forward, in_set, in_map, nowhere);

    std::tuple<int, std::string, Empty> triple{1, "two", Empty{}};
    std::optional<int> nothing, something = 6;
    std::optional<std::vector<int>> maybe{{4, 5}};
    std::variant<int, std::string> either = "right";
    std::any no_any, small_any = 5, large_any = Large{1, 2, 3, 4, 5};
    std::atomic<int> counter{11};
    std::unique_ptr<Large> no_owner, owner(new Large);
    std::shared_ptr<int> no_shared, shared = std::make_shared<int>(12), copy = shared;
    std::weak_ptr<int> weak = shared, expired = std::make_shared<int>(1);
    std::filesystem::path no_path, file = "file", root = "/", path = "/usr//lib/x", folder = "a/";
    keep(triple, nothing, something, maybe, either, no_any, small_any, large_any, counter, no_owner,
         owner, no_shared, shared, copy, weak, expired, no_path, file, root, path, folder);
    std::abort();
}

int main()
{
    settle();
}
