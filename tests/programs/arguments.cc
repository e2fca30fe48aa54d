// A stack of arguments that a backtrace cannot show without their whole types.
#include <cstdlib>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#define KEPT __attribute__((noipa))

struct Worker {
    int first, second;
    void run(int count);
};

struct alignas(32) Wide {
    char bytes[64];
};

KEPT void Worker::run(int count)
{
    first += count;
}

KEPT void by_holder(const std::shared_ptr<Worker> &shared, const std::unique_ptr<Worker> &unique,
                    const std::optional<int> &maybe, void (Worker::*const &method)(int))
{
    if (shared && unique && maybe && method)
        abort();
}

KEPT void by_container(const std::map<std::string, int> &names, const std::list<Wide> &wide,
                       std::vector<int>::iterator at, const std::string &text)
{
    by_holder(std::make_shared<Worker>(), std::make_unique<Worker>(), *at, &Worker::run);
    exit(static_cast<int>(names.size() + wide.size() + text.size()) + *at);
}

KEPT void by_member(int Worker::*const &field)
{
    if (field)
        abort();
    exit(field == nullptr);
}

int main(int argc, char **)
{
    if (argc > 1)
        by_member(&Worker::second);
    std::vector<int> numbers = {7, 8};
    by_container({{"one", 1}}, {Wide{}}, numbers.begin(), "a text that is too long to be inline");
}
