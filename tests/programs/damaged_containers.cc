// Containers, each damaged in one way before the abort. The words are libstdc++'s.
#include <cstdint>
#include <cstdlib>
#include <forward_list>
#include <list>
#include <map>
#include <string>
#include <vector>

static std::uintptr_t *words(const void *object)
{
    return static_cast<std::uintptr_t *>(const_cast<void *>(object));
}

[[gnu::noinline]] void hold()
{
    std::vector<int> backwards{1, 2}, unmapped{1, 2};
    words(&backwards)[1] = words(&backwards)[0] - 4;
    words(&unmapped)[0] = 16;
    std::string overlong = "short";
    words(&overlong)[1] = 1000000;
    std::list<long> unlinked{1, 2, 3};
    words(&*++unlinked.begin())[-1] = 0;
    std::forward_list<long> ring{1, 2};
    words(&*++ring.begin())[-1] = words(&ring)[0];
    std::map<int, int> miscounted{{1, 2}};
    words(&miscounted)[5] = 1000000;
    std::abort();
}

int main()
{
    hold();
}
