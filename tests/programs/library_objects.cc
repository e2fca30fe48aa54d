// Objects of the C++ library, as arguments and as the operands of expressions.
#include <array>
#include <atomic>
#include <cstdlib>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stack>
#include <string>
#include <unordered_map>
#include <vector>

struct Order {
    int id;
    std::string owner;
};

struct Caseless {
    bool operator()(char a, char b) const
    {
        return (a | 0x20) < (b | 0x20);
    }
};

struct Sizes : std::vector<int> {
    using vector::vector;
    size_t size() const
    {
        return 0;
    }
};

__attribute__((noinline)) void crash(const std::string &venue, std::vector<int> sizes, Order order)
{
    std::vector<int> none, *nowhere = nullptr;
    Sizes derived{1, 2};
    std::vector<bool> bits{true, false, true};
    std::array<int, 3> three{7, 8, 9};
    std::deque<int> queue{1, 2, 3};
    std::list<int> list{4, 5, 6};
    std::forward_list<int> chain{1, 2};
    std::stack<int> stack(queue);
    std::set<int> set{3, 5};
    std::map<std::string, int> prices{{"secret key", 1}, {"tea", 2}};
    std::unordered_map<int, std::string> names{{3, "three"}, {4, "four"}};
    std::map<char, int, Caseless> letters{{'a', 1}, {'B', 2}};
    std::multiset<char, Caseless> repeated{'a', 'A'};
    std::multiset<int, std::greater<>> twice{2, 2, 1};
    std::map<float, unsigned char> tenths{{0.1f, 1}};
    auto sole = std::make_unique<Order>(Order{1, "ann"});
    auto shared = std::make_shared<Order>(Order{2, "bob"});
    std::unique_ptr<Order> null;
    std::optional<Order> some(order), nothing;
    std::atomic<int> counter(12);
    auto second = sizes.begin() + 1;
    auto entry = prices.find("tea");
    std::string with_nul("a\0b", 3);
    abort();
}

int main()
{
    // Far from whatever else a backtrace reads.
    std::string *venue = new std::string("north exchange, second floor");
    venue->reserve(1 << 20);
    crash(*venue, {10, 20, 30, 40}, {9, "eve"});
}
