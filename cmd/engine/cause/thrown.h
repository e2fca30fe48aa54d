/* A thrown C++ exception, as the Itanium ABI lays it out for libstdc++ and libc++abi. */
#pragma once

#include "cmd/engine/cause/finding.h"

struct thrown {
    uint64_t object, type;
    uint64_t earlier; /* the header of the exception that was in hand before it, or 0 */
};

/* The one that the failed thread caught last; std::terminate counts as catching. `runtime` is the
 * module that has the C++ runtime. */
bool find_current_exception(const struct crash_facts *facts, const struct module *runtime,
                            struct thrown *out);

/* Of the failed thread. Both are false if they cannot be read. */
struct exception_state {
    bool is_unwinding; /* nothing has caught its exception yet, and so nothing points at that */
    bool has_caught_none;
};
struct exception_state exception_state_of(const struct crash_facts *facts,
                                          const struct module *runtime);

bool is_type_info(const struct crash_facts *facts, uint64_t type);

/* The one that std::throw_with_nested has wrapped. */
bool find_nested_exception(const struct crash_facts *facts, struct thrown outer,
                           struct thrown *out);
/* The one in whose handler `later` was thrown. */
bool find_earlier_exception(const struct crash_facts *facts, struct thrown later,
                            struct thrown *out);

/* Adds " TYPE", and returns its mangled name; "" if it has none. */
const char *add_thrown_type(const struct crash_facts *facts, struct thrown thrown,
                            struct finding *out);
/* Quotes what(), or a thrown string or int. */
void quote_thrown(const struct crash_facts *facts, struct thrown thrown, struct finding *out);
