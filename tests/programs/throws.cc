// Ends through the exception that the argument names.
#include <cstdlib>
#include <cstring>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

namespace billing
{
struct Member : std::exception {
    std::string text = "a message that is too long for the string itself";
    const char *what() const noexcept override
    {
        return text.c_str();
    }
};

struct Literal : std::runtime_error {
    Literal() : std::runtime_error("the base's text")
    {
    }
    const char *what() const noexcept override
    {
        return "the override's text";
    }
};

struct Computed : std::runtime_error {
    Computed() : std::runtime_error("the base's text")
    {
    }
    const char *what() const noexcept override
    {
        return std::getenv("PATH");
    }
};

struct Tagged {
    virtual ~Tagged() = default;
    long tag = 7;
};

struct Mixed : Tagged, virtual std::logic_error {
    Mixed() : std::logic_error("second\nbase \033[31m")
    {
    }
};
} // namespace billing

__attribute__((noinline)) int load_tenant(const std::string &how)
{
    if (how == "member")
        throw billing::Member();
    if (how == "literal")
        throw billing::Literal();
    if (how == "computed")
        throw billing::Computed();
    if (how == "mixed")
        throw billing::Mixed();
    if (how == "int")
        throw -42;
    if (how == "text")
        throw "plain text";
    if (how == "at")
        return std::vector<int>(2).at(how.size());
    throw std::runtime_error("tenant " + std::to_string(4711) + " has no quota");
}

static void log_and_abort()
{
    std::abort();
}

int main(int count, char **words)
{
    const std::string how = words[count - 1];
    if (how == "future")
        return std::async(std::launch::async, load_tenant, how).get();
    if (how == "handler")
        std::set_terminate(log_and_abort);
    if (how == "terminate")
        std::terminate();
    if (how != "caught")
        return load_tenant(how) + 1;
    try {
        load_tenant(how);
    } catch (const std::exception &) {
        std::abort();
    }
}
