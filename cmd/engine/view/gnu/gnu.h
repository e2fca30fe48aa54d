/* The printers for libstdc++, GCC's C++ library. */
#pragma once

#include "cmd/engine/view/standard.h"

/* string.c */
printer_function gnu_string, gnu_string_view, gnu_string_buffer, gnu_string_stream, gnu_path,
    gnu_experimental_path;
/* sequence.c */
printer_function gnu_vector, gnu_span, gnu_initializer_list, gnu_deque, gnu_list, gnu_forward_list,
    gnu_slist, gnu_bitset, gnu_adaptor;
/* associative.c */
printer_function gnu_map, gnu_set, gnu_unordered_map, gnu_unordered_set, gnu_tr1_unordered_map,
    gnu_tr1_unordered_set, gnu_node_handle;
/* iterator.c */
printer_function gnu_vector_iterator, gnu_bit_iterator, gnu_bit_reference, gnu_deque_iterator,
    gnu_list_iterator, gnu_forward_list_iterator, gnu_slist_iterator, gnu_tree_iterator,
    gnu_checked_iterator;
/* holder.c */
printer_function gnu_pair, gnu_tuple, gnu_optional, gnu_experimental_optional, gnu_variant, gnu_any;
/* function.c */
printer_function gnu_function;
/* pointer.c */
printer_function gnu_unique_ptr, gnu_shared_ptr, gnu_atomic;
/* scalar.c */
printer_function gnu_error_code, gnu_duration, gnu_time_point, gnu_ordering;
/* gdb takes its printers from the library that the process loaded. Times and string streams have
 * had them since GCC 13, whose library is libstdc++.so.6.0.31. */
bool gnu_predates_gcc_13(struct program *program);

/* libstdcxx_printers.c */
/* The class's name without its arguments. */
const char *gnu_class_name(struct view *view, const struct type *type);

/* holder.c */
struct value gnu_first_in_tuple(struct view *view, struct value tuple);

/* node.c */
/* Where the element lies in a node that starts with `links`. The class of the node, whose name
 * starts with `node_name`, is one that `user` mentions. */
uint64_t gnu_payload(struct view *view, const struct type *user, const char *node_name,
                     const struct type *links, const struct type *element);
