// One of UNITS units, full of template instances. Each can call the next, which keeps all of them
// in the link, but as in a real crash only a few are on the stack.
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

enum { SHARED = -1, KINDS = 5, UNITS_ON_STACK = 3 };

template <int Unit, int Kind> struct Record {
    std::string name;
    long weight;
};

template <class Item> long exercise(const std::string &name)
{
    std::vector<Item> list{Item{name, 1}};
    std::map<std::string, std::vector<Item>> ordered;
    std::unordered_map<long, std::shared_ptr<Item>> hashed;
    list.push_back(list.front());
    ordered[name] = list;
    hashed[1] = std::make_shared<Item>(list.back());
    std::function<long(const Item &)> weigh = [&](const Item &item) { return item.weight; };
    return weigh(*hashed[1]);
}

template <int Unit, int... Kinds> long exercise_all(std::integer_sequence<int, Kinds...>)
{
    return (exercise<Record<Unit, Kinds>>("name") + ...);
}

template <int Unit> long stage(std::vector<long> &totals);
template <> long stage<UNIT + 1>(std::vector<long> &totals);

template <> long stage<UNIT>(std::vector<long> &totals)
{
    totals.push_back(exercise_all<UNIT>(std::make_integer_sequence<int, KINDS>()));
    totals.push_back(exercise_all<SHARED>(std::make_integer_sequence<int, KINDS>()));
#if UNIT + 1 < UNITS
    if (totals.size() < 2 * UNITS_ON_STACK)
        return stage<UNIT + 1>(totals) + 1;
#endif
    return *reinterpret_cast<volatile long *>(totals.back());
}

#if UNIT == 0
int main()
{
    std::vector<long> totals;
    return stage<0>(totals) != 0;
}
#endif
