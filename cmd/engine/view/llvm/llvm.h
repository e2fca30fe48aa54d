/* The printers for libc++, LLVM's C++ library. They give the same text as those for libstdc++. */
#pragma once

#include "cmd/engine/view/standard.h"

/* libcxx_printers.c. As "std::map". */
const char *llvm_class_name(struct view *view, const struct type *type);

/* layout.c */
/* A member that up to libc++ 19 was the first half of the __compressed_pair called `pair`. */
struct value llvm_member(struct view *view, struct value object, const char *name,
                         const char *pair);
/* A member that was given another name. */
struct value llvm_renamed(struct view *view, struct value object, const char *name,
                          const char *former);
/* The class of a container's nodes, from its allocator, which was the second half of `pair`. */
const struct type *llvm_node_type(struct view *view, struct value object, const char *pair);
/* That it can be read: a wild container is invalid even if its nodes have no DWARF. */
bool llvm_check_node(struct view *view, uint64_t node);
/* The element of a node that lies at address 0. In a map it is a std::pair. */
struct value llvm_payload(struct view *view, const struct type *node);
/* Where an object lies whose nodes point back at it. */
uint64_t llvm_address(struct view *view, struct value object);

/* string.c */
printer_function llvm_string, llvm_string_view, llvm_path;
/* sequence.c */
printer_function llvm_vector, llvm_span, llvm_deque, llvm_list, llvm_forward_list, llvm_bitset,
    llvm_adaptor;
/* associative.c */
printer_function llvm_map, llvm_set, llvm_unordered_map, llvm_unordered_set;
/* iterator.c */
printer_function llvm_vector_iterator, llvm_deque_iterator, llvm_list_iterator,
    llvm_forward_list_iterator, llvm_tree_iterator, llvm_map_iterator, llvm_bit_iterator,
    llvm_bit_reference;
/* holder.c */
printer_function llvm_tuple, llvm_optional, llvm_variant, llvm_any, llvm_atomic, llvm_unique_ptr,
    llvm_shared_ptr, llvm_error_code, llvm_duration, llvm_time_point;
