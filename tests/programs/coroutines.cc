// Chains of C++20 coroutines. A comment that names a suspension point is read by the test.
#include <coroutine>
#include <cstdlib>
#include <initializer_list>
#include <pthread.h>
#include <unistd.h>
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
pthread_barrier_t all_in_leaf;
__attribute__((noinline)) void check(int row)
{
    if (row == 7)
        abort();
    if (row != 9)
        return;
    pthread_barrier_wait(&all_in_leaf);
    pause();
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
task<int> other(int id)
{
    co_return co_await leaf(id);
}
void *resume(void *address)
{
    std::coroutine_handle<>::from_address(address).resume();
    return nullptr;
}
// Three threads with one native stack, of which two have the same awaiters.
void fail_beside_threads()
{
    pthread_t thread;
    pthread_barrier_init(&all_in_leaf, nullptr, 4);
    for (auto start : {top, top, other}) {
        start(9).coroutine.resume();
        pthread_create(&thread, nullptr, resume, parked.address());
    }
    pthread_barrier_wait(&all_in_leaf);
    usleep(100000);
    abort();
}
int main(int argc, char **)
{
    if (argc > 2)
        fail_beside_threads();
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
