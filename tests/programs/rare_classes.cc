// libstdc++'s extensions, technical specifications and less common classes.
#include <any>
#include <array>
#include <atomic>
#include <deque>
#include <experimental/any>
#include <experimental/filesystem>
#include <experimental/optional>
#include <experimental/string_view>
#include <ext/slist>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <tr1/memory>
#include <tr1/unordered_map>
#include <tr1/unordered_set>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

namespace ts = std::experimental;

template <typename T> struct Box {
    T *inside;
};

int main()
{
    __gnu_cxx::slist<int> no_links, links;
    links.push_front(1);
    links.push_front(2);
    __gnu_cxx::slist<int>::iterator link = links.begin(), no_link;
    __gnu_cxx::slist<long double> wide_links(2, 1.5L);

    std::tr1::unordered_map<int, std::string> no_names, names;
    names[3] = "three";
    names[40] = "forty";
    std::tr1::unordered_multiset<long> bag;
    bag.insert(7);
    bag.insert(7);
    bag.insert(2);
    std::tr1::shared_ptr<int> old_owner(new int(4)), no_old_owner;
    std::tr1::weak_ptr<int> old_watcher(old_owner);

    ts::any nothing, small = 5, text = std::string("held"), many = std::vector<int>{1, 2};
    ts::any address = static_cast<void *>(nullptr), literal = "words";
    ts::optional<int> none, some = 6;
    ts::optional<std::string> some_text = std::string("maybe");
    ts::optional<std::list<int>> some_list = std::list<int>{3};
    ts::string_view view = "seen";
    ts::filesystem::path no_path, file = "name", nested = "/usr/./lib/";

    std::map<int, std::string> map{{1, "one"}, {2, "two"}};
    std::set<int> set{8, 9};
    std::unordered_map<int, double> table{{4, 0.5}};
    std::unordered_set<std::string> words{"word"};
    auto map_node = map.extract(1);
    auto no_map_node = map.extract(5);
    auto set_node = set.extract(9);
    auto no_set_node = set.extract(5);
    auto table_node = table.extract(4);
    auto word_node = words.extract("word");

    std::vector<bool> bits{true, false};
    std::array<short, 2> pair{1, 2};
    std::array<int, 0> no_elements;
    std::deque<int> queue{1, 2};
    std::forward_list<int> chain{1};
    std::shared_ptr<int> owner(new int(3)), no_owner;
    std::shared_ptr<int[]> owners(new int[2]{1, 2});
    std::unique_ptr<int[]> row(new int[2]{3, 4});
    std::any any_list = std::list<int>{1}, any_literal = "words";
    std::variant<int, std::string_view, const char *> choice = std::string_view("a");
    std::optional<std::map<int, int>> no_map;

    std::minstd_rand minimal;
    std::chrono::seconds seconds(3);
    std::streampos position = 0;
    Box<std::minstd_rand> minimal_box{&minimal};
    Box<std::mt19937> twister_box{};
    std::mt19937 *twister = nullptr;
    Box<std::streampos> position_box{};
    Box<std::chrono::seconds> seconds_box{};
    Box<ts::string_view> view_box{};
    Box<std::ranlux24> unnamed_box{};

    *static_cast<volatile int *>(nullptr) = 0;
}
