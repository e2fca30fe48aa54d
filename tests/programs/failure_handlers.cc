// Crashes under the handler of a logging library, which writes the stack: -DGLOG or -DABSEIL.
// With an argument, a check fails instead.
#ifdef GLOG
#include <glog/logging.h>
#else
#include <absl/debugging/failure_signal_handler.h>
#include <absl/debugging/symbolize.h>
#include <cstdlib>
#define CHECK(condition) ((condition) ? (void)0 : abort())
#endif

namespace store
{

static inline void put(volatile int *cell)
{
    *cell = 1; // put
}

// The store is its first instruction, so a pc that is looked up one byte back misses it.
__attribute__((noipa)) void upload(int *cell, const char *)
{
    put(cell); // upload
}

__attribute__((noipa)) int serve(int count)
{
    CHECK(count == 1);      // check
    upload(nullptr, "key"); // serve
    return count + 1;
}

} // namespace store

int main(int count, char **words)
{
#ifdef GLOG
    google::InitGoogleLogging(words[0]);
    google::InstallFailureSignalHandler();
#else
    absl::InitializeSymbolizer(words[0]);
    absl::InstallFailureSignalHandler(absl::FailureSignalHandlerOptions());
#endif
    return store::serve(count) + 1; // main
}
