/* The numbers by which a client asks for the children of a scope or a variable.
 *
 * It may use one for as long as the program stands still, and a core always does. So a reference
 * holds no node. One record for a run of them says how their nodes are made again, and only the
 * nodes that were unfolded last are kept. A zeroed table is empty. */
#pragma once

#include "cmd/engine/variable_tree.h"
#include "core/base/map.h"

enum reference_kind {
    REFERS_TO_ARGUMENTS, /* of the frame `origin`, like the next two */
    REFERS_TO_LOCALS,
    REFERS_TO_REGISTERS,
    REFERS_TO_EXPRESSION, /* which is never evaluated again, so it lasts only while it is kept */
    REFERS_TO_CHILD,      /* of the reference `origin`, from the one at `first` on */
    REFERS_TO_REST,       /* all of those together, where a reply had no room for them */
};

struct reference_run {
    uint64_t reference; /* the first of them */
    enum reference_kind kind;
    uint32_t count;
    uint64_t origin, first;
    uint64_t names; /* a hash of the children's, to notice that a setting has made them others */
};

struct kept_node {
    uint64_t reference;
    struct variable_node *node;
};

enum { KEPT_NODES = 256, KEPT_EXPRESSIONS = 1024 };

struct references {
    ARRAY(struct reference_run) runs; /* in order */
    struct map known;                 /* their first references, by the hashes of the rest */
    uint64_t last;                    /* a number that has expired is not given again */
    struct kept_node unfolded[KEPT_NODES], expressions[KEPT_EXPRESSIONS];
    uint64_t expression_count;
};

/* All expire. */
void references_clear(struct references *references);
/* Whether it is time for that. */
bool references_are_full(const struct references *references);

/* Returns the first reference of the run, or of an equal one that was added before. */
uint64_t references_add(struct references *references, struct reference_run run);
/* Takes the node. */
uint64_t references_add_expression(struct references *references, struct variable_node *node);
/* False if it is unknown, or has expired. */
bool references_find(const struct references *references, uint64_t reference,
                     struct reference_run *out);

/* Takes the node, which lasts at least until the next is kept. */
void references_keep(struct references *references, uint64_t reference, struct variable_node *node);
/* NULL if it is not kept. */
struct variable_node *references_node(const struct references *references, uint64_t reference);
