/* Which of libstdc++'s classes have printers. */
#include "cmd/engine/view/glibc/locks.h"
#include "cmd/engine/view/gnu/gnu.h"

/* Names are without "std::" and the namespaces of its variants. */
static const struct printer containers[] = {
    {"vector", gnu_vector},
    {"span", gnu_span},
    {"initializer_list", gnu_initializer_list},
    {"deque", gnu_deque},
    {"list", gnu_list},
    {"forward_list", gnu_forward_list},
    {"bitset", gnu_bitset},
    {"stack", gnu_adaptor},
    {"queue", gnu_adaptor},
    {"priority_queue", gnu_adaptor},
    {"map", gnu_map},
    {"multimap", gnu_map},
    {"set", gnu_set},
    {"multiset", gnu_set},
    {"unordered_map", gnu_unordered_map},
    {"unordered_multimap", gnu_unordered_map},
    {"unordered_set", gnu_unordered_set},
    {"unordered_multiset", gnu_unordered_set},
    {"tuple", gnu_tuple},
    {"optional", gnu_optional},
    {"variant", gnu_variant},
    {"any", gnu_any},
    {"unique_ptr", gnu_unique_ptr},
    {"shared_ptr", gnu_shared_ptr},
    {"weak_ptr", gnu_shared_ptr},
    {"filesystem::path", gnu_path},
    {"filesystem::__cxx11::path", gnu_path},
    {"_Node_handle", gnu_node_handle},
    {"tr1::unordered_map", gnu_tr1_unordered_map},
    {"tr1::unordered_multimap", gnu_tr1_unordered_map},
    {"tr1::unordered_set", gnu_tr1_unordered_set},
    {"tr1::unordered_multiset", gnu_tr1_unordered_set},
    {"tr1::shared_ptr", gnu_shared_ptr},
    {"tr1::weak_ptr", gnu_shared_ptr},
    {"experimental::fundamentals_v1::any", gnu_any},
    {"experimental::fundamentals_v1::optional", gnu_experimental_optional},
    {"experimental::filesystem::v1::path", gnu_experimental_path},
    {"experimental::filesystem::v1::__cxx11::path", gnu_experimental_path},
    {0},
};

static const struct printer others[] = {
    {"basic_string", gnu_string},
    {"basic_string_view", gnu_string_view},
    {"experimental::fundamentals_v1::basic_string_view", gnu_string_view},
    {"basic_stringbuf", gnu_string_buffer},
    {"basic_stringstream", gnu_string_stream},
    {"basic_istringstream", gnu_string_stream},
    {"basic_ostringstream", gnu_string_stream},
    {"pair", gnu_pair},
    {"atomic", gnu_atomic},
    {"_Bit_iterator", gnu_bit_iterator},
    {"_Bit_const_iterator", gnu_bit_iterator},
    {"_Bit_reference", gnu_bit_reference},
    {"_Deque_iterator", gnu_deque_iterator},
    {"_List_iterator", gnu_list_iterator},
    {"_List_const_iterator", gnu_list_iterator},
    {"_Fwd_list_iterator", gnu_forward_list_iterator},
    {"_Fwd_list_const_iterator", gnu_forward_list_iterator},
    {"_Rb_tree_iterator", gnu_tree_iterator},
    {"_Rb_tree_const_iterator", gnu_tree_iterator},
    {"error_code", gnu_error_code},
    {"error_condition", gnu_error_code},
    {"chrono::duration", gnu_duration},
    {"chrono::time_point", gnu_time_point},
    {"strong_ordering", gnu_ordering},
    {"weak_ordering", gnu_ordering},
    {"partial_ordering", gnu_ordering},
    {0},
};

static const struct printer extensions[] = {
    {"__gnu_cxx::__normal_iterator", gnu_vector_iterator},
    {"__gnu_cxx::slist", gnu_slist},
    {"__gnu_cxx::_Slist_iterator", gnu_slist_iterator},
    {"__gnu_debug::_Safe_iterator", gnu_checked_iterator},
    {0},
};

static bool skip(const char **name, const char *prefix)
{
    const bool has_prefix = starts_with(*name, prefix);
    *name += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

/* The debug mode's containers derive from the plain ones, which it moves to __cxx1998. */
static bool skip_std(const char **name)
{
    if (!skip(name, "std::"))
        return false;
    skip(name, "__debug::");
    skip(name, "__cxx1998::");
    skip(name, "__cxx11::");
    return true;
}

printer_function *gnu_printer(const char *name)
{
    if (!skip_std(&name))
        return *name == '_' ? printer_find(extensions, name) : NULL;
    return printer_find(others, name) ?: printer_find(containers, name);
}

printer_function *gnu_describing_printer(const char *name)
{
    static const struct printer printers[] = {
        {"std::function", gnu_function},
        {"std::mutex", glibc_wrapped_mutex},
        {"std::recursive_mutex", glibc_wrapped_mutex},
        {"std::timed_mutex", glibc_wrapped_mutex},
        {"std::recursive_timed_mutex", glibc_wrapped_mutex},
        {0},
    };
    return printer_find(printers, name);
}

bool gnu_has_children(const struct type *type)
{
    const char *name = type_strip(type)->name ?: "";
    const char *in_llvm = llvm_unqualified(name);
    return (in_llvm || skip_std(&name)) && printer_find(containers, in_llvm ?: name);
}

const char *gnu_class_name(struct view *view, const struct type *type)
{
    return arena_format(view->context->arena, "%.*s", (int)strcspn(type->name, "<"), type->name);
}
