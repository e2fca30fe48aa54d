// Chains of C++20 coroutines. A comment that names a suspension point is read by the test.
#include <coroutine>
#include <cstdlib>
#include <utility>

template <typename T> struct task {
    struct promise_type;
    using handle = std::coroutine_handle<promise_type>;
    struct promise_type {
        T result{};
        std::coroutine_handle<> continuation = std::noop_coroutine();
        task get_return_object()
        {
            return {handle::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_value(T value)
        {
            result = value;
        }
        void unhandled_exception()
        {
        }
    };
    handle coroutine;
    bool await_ready()
    {
        return false;
    }
    handle await_suspend(std::coroutine_handle<> awaiter)
    {
        coroutine.promise().continuation = awaiter;
        return coroutine;
    }
    T await_resume()
    {
        return coroutine.promise().result;
    }
};
std::coroutine_handle<> parked, sleeper, finished, destroyed, circle, orphaned;
struct park {
    bool await_ready()
    {
        return false;
    }
    void await_suspend(std::coroutine_handle<> self)
    {
        parked = self;
    }
    void await_resume()
    {
    }
};
__attribute__((noinline)) void check(int row)
{
    if (row == 7)
        abort();
}
bool fails_at_once;
task<int> leaf(int row)
{
    int twice = row * 2;
    if (!fails_at_once)
        co_await park{}; // leaf
    check(row);
    co_return twice;
}
namespace app
{
task<long> middle(int id)
{
    int kept = id + 100;
    co_await std::suspend_never{};
    int got = co_await leaf(id); // middle
    co_await std::suspend_never{};
    co_return got + kept;
}
} // namespace app
task<int> top(int id)
{
    long sum = co_await app::middle(id); // top
    co_return sum + id;
}
int main(int argc, char **)
{
    fails_at_once = argc > 1;
    if (fails_at_once)
        top(7).coroutine.resume();
    top(3).coroutine.resume();
    sleeper = parked;
    top(4).coroutine.resume();
    finished = parked;
    finished.resume();
    auto loop = leaf(5).coroutine;
    loop.promise().continuation = circle = loop;
    circle.resume();
    auto orphan = leaf(6).coroutine;
    orphaned = orphan;
    orphaned.resume();
    destroyed = orphan.promise().continuation = top(8).coroutine;
    top(7).coroutine.resume();
    destroyed.destroy();
    parked.resume();
}
