// Crashes with a fiber that waits.
#include <boost/context/fiber.hpp>
#include <cstdlib>

boost::context::fiber waiting;

static void await_reply(boost::context::fiber &caller, int request)
{
    caller = std::move(caller).resume();
}

int main()
{
    waiting = boost::context::fiber([](boost::context::fiber &&caller) {
                  await_reply(caller, 42);
                  return std::move(caller);
              }).resume();
    std::abort();
}
