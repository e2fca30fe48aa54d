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
    {"stack", llvm_adaptor},
    {"queue", llvm_adaptor},
    {"priority_queue", llvm_adaptor},
    {"tuple", llvm_tuple},
    {"optional", llvm_optional},
    {"variant", llvm_variant},
    {"any", llvm_any},
    {"atomic", llvm_atomic},
    {"unique_ptr", llvm_unique_ptr},
    {"shared_ptr", llvm_shared_ptr},
    {"weak_ptr", llvm_shared_ptr},
    {"error_code", llvm_error_code},
    {"error_condition", llvm_error_code},
    {"chrono::duration", llvm_duration},
    {"chrono::time_point", llvm_time_point},
    {"__fs::filesystem::path", llvm_path},
    {"__wrap_iter", llvm_vector_iterator},
    {"__deque_iterator", llvm_deque_iterator},
    {"__list_iterator", llvm_list_iterator},
    {"__list_const_iterator", llvm_list_iterator},
    {"__forward_list_iterator", llvm_forward_list_iterator},
    {"__forward_list_const_iterator", llvm_forward_list_iterator},
    {"__tree_iterator", llvm_tree_iterator},
    {"__tree_const_iterator", llvm_tree_iterator},
    {"__map_iterator", llvm_map_iterator},
    {"__map_const_iterator", llvm_map_iterator},
    {"__bit_iterator", llvm_bit_iterator},
    {"__bit_reference", llvm_bit_reference},
    {"__bit_const_reference", llvm_bit_reference},
    {0},
};

/* The inline namespace is _LIBCPP_ABI_NAMESPACE, which is the vendor's choice: __1 and __2 by
 * default, __ndk1 on Android and __Cr in Chromium. */
const char *llvm_unqualified(const char *name)
{
    static const char *const namespaces[] = {"1::", "2::", "ndk1::", "Cr::"};
    if (!starts_with(name, "std::__"))
        return NULL;
    name += strlen("std::__");
    for (size_t i = 0; i < COUNT_OF(namespaces); i++)
        if (starts_with(name, namespaces[i]))
            return name + strlen(namespaces[i]);
    return NULL;
}

printer_function *llvm_printer(const char *name)
{
    name = llvm_unqualified(name);
    return name ? printer_find(in_std, name) : NULL;
}

const char *llvm_class_name(struct view *view, const struct type *type)
{
    const char *name = llvm_unqualified(type->name ?: "") ?: "";
    return arena_format(view->context->arena, "std::%.*s", (int)strcspn(name, "<"), name);
}
