#include "cmd/dap/references.h"

/* The protocol's references are below 2^31. */
enum { MOST_RUNS = 100000, LAST_SAFE_REFERENCE = 1 << 30 };

static void replace(struct kept_node *slot, uint64_t reference, struct variable_node *node)
{
    node_destroy(slot->node);
    *slot = (struct kept_node){reference, node};
}

void references_clear(struct references *references)
{
    for (size_t i = 0; i < KEPT_NODES; i++)
        replace(&references->unfolded[i], 0, NULL);
    for (size_t i = 0; i < KEPT_EXPRESSIONS; i++)
        replace(&references->expressions[i], 0, NULL);
    array_deinit(&references->runs);
    map_deinit(&references->known);
    if (references->last > LAST_SAFE_REFERENCE)
        references->last = 0;
}

bool references_are_full(const struct references *references)
{
    return references->runs.count > MOST_RUNS || references->last > LAST_SAFE_REFERENCE;
}

uint64_t references_add(struct references *references, struct reference_run run)
{
    const uint64_t parts[] = {run.kind, run.count, run.origin, run.first, run.names};
    const uint64_t key = hash_bytes((struct span){(const uint8_t *)parts, sizeof parts});
    run.reference = map_get(&references->known, key).number;
    if (!run.reference) {
        run.reference = references->last + 1;
        references->last += run.count;
        array_push(&references->runs, run);
        map_put_number(&references->known, key, run.reference);
    }
    return run.reference;
}

uint64_t references_add_expression(struct references *references, struct variable_node *node)
{
    const uint64_t number = references->expression_count++;
    const uint64_t reference = references_add(
        references,
        (struct reference_run){.kind = REFERS_TO_EXPRESSION, .count = 1, .origin = number});
    replace(&references->expressions[number % KEPT_EXPRESSIONS], reference, node);
    return reference;
}

bool references_find(const struct references *references, uint64_t reference,
                     struct reference_run *out)
{
    const size_t below = array_count_up_to(&references->runs, reference);
    if (!below || reference > references->last)
        return false;
    *out = references->runs.items[below - 1];
    return true;
}

static size_t slot_of(uint64_t reference)
{
    return hash_mix(0, reference) % KEPT_NODES;
}

void references_keep(struct references *references, uint64_t reference, struct variable_node *node)
{
    replace(&references->unfolded[slot_of(reference)], reference, node);
}

struct variable_node *references_node(const struct references *references, uint64_t reference)
{
    struct reference_run run;
    if (!references_find(references, reference, &run))
        return NULL;
    const struct kept_node *slot = run.kind == REFERS_TO_EXPRESSION
                                       ? &references->expressions[run.origin % KEPT_EXPRESSIONS]
                                       : &references->unfolded[slot_of(reference)];
    return slot->reference == reference ? slot->node : NULL;
}
