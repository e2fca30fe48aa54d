// Locks in each of their states, and what a std::function can hold.
#include <cstdlib>
#include <cstring>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include <pthread.h>
#include <unistd.h>

pthread_mutex_t c_free, c_recursive, c_robust, c_orphan, c_inherits, c_protects, c_shared;
pthread_mutexattr_t c_mutex_attributes;
pthread_cond_t c_condition;
pthread_condattr_t c_condition_attributes;
pthread_rwlock_t c_read, c_written, c_unused;
pthread_rwlockattr_t c_rwlock_attributes;
pthread_mutex_t destroyed, garbage;

std::mutex unheld, theirs, abandoned;
std::recursive_timed_mutex twice;
pid_t their_id;

static void make(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
    pthread_mutexattr_init(&c_mutex_attributes);
    set(&c_mutex_attributes, value);
    pthread_mutex_init(mutex, &c_mutex_attributes);
}

static void prepare_locks()
{
    make(&c_recursive, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
    make(&c_robust, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    make(&c_orphan, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    make(&c_protects, pthread_mutexattr_setprotocol, PTHREAD_PRIO_PROTECT);
    make(&c_shared, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
    make(&c_inherits, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
    for (pthread_mutex_t *mutex : {&c_recursive, &c_recursive, &c_robust, &c_inherits})
        pthread_mutex_lock(mutex);
    pthread_mutex_destroy(&destroyed);
    memset(&garbage, 0x5a, sizeof garbage);

    pthread_condattr_setclock(&c_condition_attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&c_condition, &c_condition_attributes);
    pthread_rwlockattr_setkind_np(&c_rwlock_attributes,
                                  PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&c_written, &c_rwlock_attributes);
    pthread_rwlock_wrlock(&c_written);
    pthread_rwlock_rdlock(&c_read);
    pthread_rwlock_rdlock(&c_read);

    twice.lock();
    twice.lock();
    std::thread([] {
        abandoned.lock();
        pthread_mutex_lock(&c_orphan);
    }).join();
    std::thread([] {
        theirs.lock();
        pthread_mutex_lock(&c_shared);
        __atomic_store_n(&their_id, gettid(), __ATOMIC_RELEASE);
        pthread_cond_wait(&c_condition, &c_shared);
    }).detach();
    while (!__atomic_load_n(&their_id, __ATOMIC_ACQUIRE))
        usleep(1000);
    pthread_mutex_lock(&c_shared);
}

int negate(int number)
{
    return -number;
}

// Small, but not trivially copied, so it lies on the heap.
struct Adder {
    int amount;
    Adder(int amount) : amount(amount)
    {
    }
    Adder(const Adder &other) : amount(other.amount)
    {
    }
    int operator()(int number)
    {
        return number + amount;
    }
};

void fail(std::mutex &lock, const std::function<int(int)> &callback)
{
    abort();
}

int main()
{
    prepare_locks();
    int first = 11;
    short second = 22;
    std::string text = "captured";
    std::function<int(int)> empty, plain = negate, object = Adder(33);
    std::function<int(int)> one = [first](int) { return first; };
    std::function<int(int)> other = [second](int) { return second; };
    std::function<int(int)> large = [text](int) { return text.size(); };
    std::function<int(int)> unmade;
    memset(static_cast<void *>(&unmade), 0x5a, sizeof unmade);
    fail(theirs, plain);
}
