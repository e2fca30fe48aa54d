// Damaged containers, of any standard library. `corrupt SEED` damages each of `samples` at random;
// the locals of main have one known fault each.
#include <any>
#include <bitset>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <variant>
#include <vector>

// One heap that only grows, so that a sample and all that it owns are one range of words.
alignas(16) static uintptr_t heap[1 << 20];
static size_t used;

void *operator new(size_t size)
{
    void *block = heap + used;
    used += (size + 15) / 16 * 16 / sizeof *heap;
    return block;
}

void operator delete(void *) noexcept
{
}
void operator delete(void *, size_t) noexcept
{
}

struct Sample {
    std::string brief = "abc", lengthy = std::string(40, 'x');
    std::wstring wide = L"a wide string";
    std::string_view view = lengthy;
    std::vector<int> numbers{1, 2, 3};
    std::vector<bool> flags{true, false};
    std::vector<std::vector<std::string>> nested{{"a", "b"}, {}};
    std::span<int> slice{numbers};
    std::list<std::string> chain{"x", "y", "z"};
    std::forward_list<int> forward{7, 8, 9};
    std::set<int> sorted{1, 2, 3, 4, 5, 6};
    std::map<std::string, std::list<int>> table{{"k", {1}}, {"l", {2, 3}}};
    std::unordered_map<int, std::string> hashed{{1, "a"}, {2, "b"}, {3, "c"}};
    std::tuple<int, std::string> pair{1, "two"};
    std::optional<std::vector<int>> maybe{{4, 5}};
    std::variant<int, std::string> either = "right";
    std::any anything = 5;
    std::bitset<70> bits{5};
    std::shared_ptr<int> shared = std::make_shared<int>(12);
    std::weak_ptr<int> weak = shared;
    std::filesystem::path path = "/usr/lib";
    std::error_code code = std::make_error_code(std::errc::io_error);
    std::set<int>::iterator position = sorted.begin();
    std::list<std::string>::iterator link = chain.begin();
    std::queue<long> waiting{std::deque<long>{1, 2, 3}};
};

Sample *samples[100];

static Sample *damaged_sample(std::mt19937_64 &random)
{
    uintptr_t *first = heap + used;
    Sample *sample = new Sample;
    const size_t count = heap + used - first;
    for (size_t hits = 1 + random() % (count / 4); hits; hits--) {
        uintptr_t &word = first[random() % count], &other = first[random() % count];
        const uintptr_t choices[] = {0,
                                     UINTPTR_MAX,
                                     random(),
                                     random() % 64,
                                     word ^ uintptr_t{1} << random() % 64,
                                     word + 8,
                                     other,
                                     uintptr_t(&other),
                                     uintptr_t(&word)};
        word = choices[random() % std::size(choices)];
    }
    return sample;
}

static uintptr_t *words(const void *object)
{
    return (uintptr_t *)object;
}

// Makes each of the `links` words before an element point at the first of them: its own node.
static void tie(const void *element, int links)
{
    uintptr_t *node = words(element) - links;
    for (int i = 0; i < links; i++)
        node[i] = uintptr_t(node);
}

template <class T> static void scribble(T &object)
{
    memset((void *)&object, 0xa5, sizeof object);
}

int main(int, char **argv)
{
    std::mt19937_64 random(atoi(argv[1]));
    for (Sample *&sample : samples)
        sample = damaged_sample(random);

    std::vector<int> backwards{1, 2, 3}, overfull{1, 2, 3};
    std::swap(words(&backwards)[0], words(&backwards)[1]);
    words(&overfull)[1] += 4000;
    std::string overlong(40, 'x');
    words(&overlong)[1] = 1000000;
    std::list<long> looped_list{1, 2, 3}, cut_list{1, 2, 3};
    tie(&*++looped_list.begin(), 2);
    memset(words(&*++cut_list.begin()) - 2, 0, 2 * sizeof(uintptr_t));
    std::forward_list<long> looped_forward{1, 2, 3};
    tie(&*++looped_forward.begin(), 1);
    std::map<long, long> looped_map{{1, 1}, {2, 2}, {3, 3}};
    tie(&*looped_map.find(2), 4);
    std::unordered_map<long, long> looped_hash{{1, 1}, {2, 2}, {3, 3}};
#ifdef _LIBCPP_VERSION
    tie(&*looped_hash.begin(), 2);
#else
    tie(&*looped_hash.begin(), 1);
#endif
    std::deque<int> wild_deque;
    std::list<int> wild_list;
    std::set<int> wild_set;
    std::unordered_map<int, int> wild_hash;
    std::variant<int, long> wild_variant;
    std::shared_ptr<int> wild_shared;
    scribble(wild_deque);
    scribble(wild_list);
    scribble(wild_set);
    scribble(wild_hash);
    scribble(wild_variant);
    scribble(wild_shared);
    std::abort();
}
