/* Which of libc++'s classes have printers. */
#include "cmd/engine/view/llvm/llvm.h"

static const struct printer in_std[] = {
    {"basic_string", llvm_string},
    {"basic_string_view", llvm_string_view},
    {"bitset", llvm_bitset},
    {"deque", llvm_deque},
    {"forward_list", llvm_forward_list},
    {"list", llvm_list},
    {"map", llvm_map},
    {"multimap", llvm_map},
    {"multiset", llvm_set},
    {"set", llvm_set},
    {"span", llvm_span},
    {"unordered_map", llvm_unordered_map},
    {"unordered_multimap", llvm_unordered_map},
    {"unordered_multiset", llvm_unordered_set},
    {"unordered_set", llvm_unordered_set},
    {"vector", llvm_vector},
    {0},
};

/* The inline namespace is _LIBCPP_ABI_NAMESPACE, which is the vendor's choice: __1 and __2 by
 * default, __ndk1 on Android and __Cr in Chromium. */
const char *llvm_unqualified(const char *name)
{
    static const char *const namespaces[] = {"1::", "2::", "ndk1::", "Cr::"};
    if (strncmp(name, "std::__", 7) != 0)
        return NULL;
    for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++)
        if (strncmp(name + 7, namespaces[i], strlen(namespaces[i])) == 0)
            return name + 7 + strlen(namespaces[i]);
    return NULL;
}

printer_function *llvm_printer(const char *name)
{
    name = llvm_unqualified(name);
    return name ? printer_find(in_std, name) : NULL;
}
