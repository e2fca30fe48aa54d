/* Finding symbols for scripts. They ask for the same names again and again, so the answers are kept
 * until the program changes. */
#include "cmd/gdb/values.h"
#include "cmd/python/program.h"

enum { MAX_ANSWERS = 10000 };

struct answer {
    bool is_found, is_field;
    struct symbol_id id; /* if it has a name, that was the query's, and is no longer valid */
};

static struct {
    uint64_t epoch;
    ARRAY(struct answer) all;
    struct map numbers;    /* of answers, from 1, by a hash of the query */
    struct map frameless;  /* by a hash of the id: symbols that have a value without a frame */
    struct frame_id frame; /* the last whose block was asked for */
    struct block_id block;
} kept;

bool python_selected_block(struct block_id *out)
{
    const struct expression_scope scope = debugger_scope(python_debugger());
    if (!scope.frame.epoch)
        return false;
    if (memcmp(&scope.frame, &kept.frame, sizeof kept.frame) != 0) {
        if (!block_of_frame(scope.program, scope.frame, out, NULL))
            return false;
        kept.frame = scope.frame;
        kept.block = *out;
    }
    *out = kept.block;
    return true;
}

static uint64_t hash_of_block(const struct block_id *block)
{
    const struct frame_id frame = block->folded_in;
    const uint64_t parts[] = {block->module.file, block->module.start, block->kind,
                              block->unit_offset, block->address,      block->depth,
                              frame.epoch,        frame.thread,        frame.level};
    return hash_bytes((struct span){(const uint8_t *)parts, sizeof parts});
}

static uint64_t hash_of(const struct symbol_query *query)
{
    const uint64_t parts[] = {hash_bytes(span_of_string(query->name)),
                              query->search,
                              query->is_tag,
                              query->module.file,
                              query->module.start,
                              query->block ? hash_of_block(query->block) : 0};
    return hash_bytes((struct span){(const uint8_t *)parts, sizeof parts});
}

static void keep_answers_for(uint64_t epoch)
{
    if (epoch == kept.epoch && kept.all.count + kept.frameless.count < MAX_ANSWERS)
        return;
    map_deinit(&kept.numbers);
    kept.numbers = (struct map){0};
    map_deinit(&kept.frameless);
    kept.frameless = (struct map){0};
    kept.all.count = 0;
    kept.epoch = epoch;
}

static bool find_first(const struct symbol_query *query, struct answer *out, struct error *error)
{
    struct program *program = python_program();
    keep_answers_for(symbols_epoch(program));
    const uint64_t hash = hash_of(query), number = map_get(&kept.numbers, hash).number;
    if (number) {
        *out = kept.all.items[number - 1];
        out->id.name = out->id.name ? query->name : NULL;
        return true;
    }
    symbol_id_array ids = {0};
    const bool succeeded = symbols_find(program, query, &ids, &out->is_field, error);
    out->is_found = ids.count;
    if (ids.count)
        out->id = ids.items[0];
    array_deinit(&ids);
    if (succeeded) {
        array_push(&kept.all, *out);
        map_put_number(&kept.numbers, hash, kept.all.count);
    }
    return succeeded;
}

static PyObject *find_all(const struct symbol_query *query)
{
    symbol_id_array ids = {0};
    AUTO_ERROR error = {0};
    PyObject *found = symbols_find(python_program(), query, &ids, NULL, &error)
                          ? python_symbol_list(&ids)
                          : python_raise(&error);
    array_deinit(&ids);
    return found;
}

PyObject *python_find_symbol(const struct symbol_query *query, bool *is_field)
{
    if (query->search == SEARCH_EVERY_STATIC)
        return find_all(query);
    struct answer answer = {0};
    AUTO_ERROR error = {0};
    if (!find_first(query, &answer, &error))
        return python_raise(&error);
    if (is_field)
        *is_field = answer.is_field;
    return answer.is_found ? python_symbol_new(&answer.id) : python_hold(Py_None);
}

static uint64_t hash_of_symbol(const struct symbol_id *id)
{
    const uint64_t parts[] = {hash_of_block(&id->block),
                              id->route,
                              id->key,
                              id->kind,
                              id->flags,
                              id->is_tag,
                              hash_bytes(span_of_string(id->name ?: ""))};
    return hash_bytes((struct span){(const uint8_t *)parts, sizeof parts});
}

bool python_is_known_frameless(const struct symbol_id *id)
{
    keep_answers_for(symbols_epoch(python_program()));
    return map_get(&kept.frameless, hash_of_symbol(id)).number;
}

void python_note_frameless(const struct symbol_id *id)
{
    keep_answers_for(symbols_epoch(python_program()));
    map_put_number(&kept.frameless, hash_of_symbol(id), 1);
}
