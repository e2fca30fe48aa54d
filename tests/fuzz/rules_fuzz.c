/* A user's rules, parsed and held against a frame. */
#include "cmd/engine/cause/rules.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct frame_rules rules = {0};
    string_array problems = {0};
    rules_parse(&rules, (struct span){data, size}, &problems);
    rules_apply(&rules,
                &(struct frame_names){"log::fail<int>(int)", "log::fail", "liblog.so.1", "log.cc"});
    array_deinit(&problems);
    rules_deinit(&rules);
    return 0;
}
