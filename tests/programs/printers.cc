// libstdc++'s classes, as locals of a frame that aborts.
#include <any>
#include <atomic>
#include <bitset>
#include <chrono>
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
#include <system_error>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

struct Part {
    std::string name;
    std::vector<short> sizes;
};
struct Named : std::string {
    int extra = 1;
};
struct Empty {
};
struct alignas(64) Wide {
    char letter;
};

template <class... T> [[gnu::noinline]] void stop(T &...objects)
{
    const void *volatile kept[] = {&objects...};
    if (kept[0])
        std::abort();
}

[[gnu::noinline]] void hold(const std::string &title, std::vector<int> &numbers)
{
    std::string empty, run(300, 'r'), binary("a\0\n\0", 4);
    std::u16string utf16 = u"sixteen";
    std::wstring_view view = L"view";
    Named named;
    std::vector<Part> parts{{"bolt", {4, 6}}, {"nut", {}}};
    std::vector<bool> no_flags, flags{false, true, true};
    std::span<int> span(numbers);
    std::initializer_list<std::byte> bytes{std::byte{0}, std::byte{7}};
    std::span<int, 2> fixed_span(numbers.data(), 2);
    std::deque<long> no_deque, deque(70, 1);
    deque.push_front(0);
    std::list<std::string> no_list, list{"p", "q"};
    std::forward_list<long double> no_forward, forward{1.5, 2.5};
    std::list<Wide> wide_list{{'w'}};
    std::set<Wide *> no_set;
    std::multiset<int> multiset{5, 3, 3, 9, 1, 7, 8};
    std::map<std::string, std::set<char>> map{{"a", {'x', 'y'}}, {"b", {}}};
    std::map<int, Wide> wide_map{{1, {'m'}}};
    std::unordered_map<std::string, int> no_hash, hash{{"one", 1}, {"two", 2}};
    std::unordered_multiset<int> hash_set{4, 4};
    std::stack<int, std::vector<int>> stack(numbers);
    std::queue<int> no_queue;
    std::priority_queue<int> heap(numbers.begin(), numbers.end());
    std::tuple<> no_tuple;
    std::tuple<Empty, int &, std::string> tuple{{}, numbers[0], "t"};
    std::optional<Part> no_part;
    std::optional<std::vector<int>> optional = numbers;
    std::optional<std::string> optional_text = "o";
    std::variant<std::monostate, long, std::vector<int>> no_variant, number = 3L, variant = numbers;
    std::any no_any, small_any = 5, large_any = std::string("any"), list_any = numbers;
    std::bitset<0> no_bits;
    std::bitset<9> bits(0x102);
    std::atomic<bool> atomic_flag{true};
    std::atomic<Part *> atomic_pointer{nullptr};
    std::atomic<double> atomic_real{0.5};
    std::atomic<Empty> atomic_class{};
    std::atomic<std::shared_ptr<int>> atomic_shared{std::make_shared<int>(1)};
    std::unique_ptr<std::string> no_unique;
    std::unique_ptr<int[]> unique_array(new int[2]{});
    std::unique_ptr<const char, void (*)(const char *)> unique_text("c", [](const char *) {});
    std::shared_ptr<const std::string> no_shared, shared = std::make_shared<std::string>("s");
    std::weak_ptr<int> expired = std::make_shared<int>(1);
    std::filesystem::path no_path, file = "file", root = "/", path = "/usr/lib/";
    std::error_code no_error, error = std::make_error_code(std::errc::io_error);
    std::error_code system_error(2, std::system_category());
    std::error_code stream_error = std::make_error_code(std::io_errc::stream);
    std::error_condition no_condition, condition = std::errc::timed_out;
    std::chrono::milliseconds duration(250);
    std::chrono::duration<double, std::ratio<1, 3>> thirds(1.5);
    std::chrono::system_clock::time_point time(std::chrono::seconds(86400));
    std::strong_ordering order = 1 <=> 2;
    std::partial_ordering partial = std::partial_ordering::unordered;
    auto in_vector = parts.begin();
    auto in_flags = flags.begin() + 1;
    auto flag = flags[1];
    auto in_deque = deque.cbegin();
    auto in_list = list.begin();
    auto in_forward = forward.begin();
    auto in_map = map.begin();
    auto in_set = multiset.begin();
    auto in_text = run.end() - 1;
    std::vector<int>::iterator no_in_vector{};
    std::deque<int>::iterator no_in_deque{};
    std::list<int>::iterator no_in_list{};
    std::forward_list<int>::iterator no_in_forward{};
    std::map<int, int>::iterator no_in_map{};
    std::vector<bool>::iterator no_in_flags{};
    stop(title, empty, run, binary, utf16, view, named, parts, no_flags, flags, span, fixed_span,
         no_deque, deque, no_list, list, no_forward, forward, wide_list, no_set, multiset, map);
}

int main()
{
    std::vector<int> numbers{1, 2, 3};
    hold("a title of some length", numbers);
}
