#include "cmd/cli/places.h"

#include "cmd/cli/text_cache.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/elf/demangle.h"
#include "index/records/naming.h"

enum { LEAST_SHARE = 128, MOST_SHARES = 128, MOST_CACHED_TEXT = 128 << 20 };

struct question {
    uint64_t address;
    size_t position; /* among the answers */
};

/* What one thread finds, for a run of the sorted questions. */
struct share {
    struct places *places;
    ARRAY(struct source_place) found;
    struct arena texts;
    scope_array scopes;
    struct buffer readable, printable;
};

struct places {
    struct session *session;
    struct binary *binary;
    struct place_options options;
    struct index *index;
    /* Demangling costs more than all else, and inlined functions come again and again. */
    struct text_cache texts;
    struct share shares[MOST_SHARES];

    ARRAY(struct question) questions;
    struct answer *answers;
    size_t share_size;
    bool was_asked;
};

/* A text's key is the address of a function's name, or this with the id of a file or an origin. */
static const uint64_t FILE_KEY = UINT64_C(1) << 63, ORIGIN_KEY = UINT64_C(1) << 62;

/* A complete index in the cache answers at once. Otherwise lines alone are far quicker to read. */
static void choose_index(struct places *places)
{
    places->index = session_index(places->session, places->binary, RECORD_ARGUMENTS);
    if (places->index->cache.is_complete)
        return;
    places->index = session_index(places->session, places->binary, RECORD_LINES);
    places->index->may_be_narrow = true;
}

struct places *places_create(struct session *session, struct binary *binary,
                             struct place_options options)
{
    struct places *places = allocate_zeroed(1, sizeof *places);
    *places = (struct places){session, binary, .options = options};
    text_cache_clear(&places->texts);
    choose_index(places);
    return places;
}

void places_destroy(struct places *places)
{
    for (size_t i = 0; i < MOST_SHARES; i++) {
        struct share *share = &places->shares[i];
        array_deinit(&share->found);
        arena_deinit(&share->texts);
        array_deinit(&share->scopes);
        buffer_deinit(&share->readable);
        buffer_deinit(&share->printable);
    }
    text_cache_deinit(&places->texts);
    array_deinit(&places->questions);
    free(places->answers);
    free(places);
}

void places_prefetch(struct places *places, const u64_array *addresses)
{
    if (!places->index->cache.is_complete)
        index_prefetch_addresses(places->index, addresses);
}

static struct span keep_text(struct share *share, uint64_t key, struct span text)
{
    share->printable.size = 0;
    append_printable(text, &share->printable);
    return text_cache_add(&share->places->texts, key, buffer_span(&share->printable),
                          &share->texts);
}

static struct span keep_function(struct share *share, uint64_t key, const char *name)
{
    if (!name || !share->places->options.has_functions)
        return (struct span){0};
    if (!share->places->options.demangles)
        return keep_text(share, key, span_of_string(name));
    share->readable.size = 0;
    demangle(name, NAME_IN_FULL, &share->readable);
    return keep_text(share, key, buffer_span(&share->readable));
}

static struct span function_text(struct share *share, const char *name)
{
    struct span text;
    return text_cache_find(&share->places->texts, (uintptr_t)name, &text)
               ? text
               : keep_function(share, (uintptr_t)name, name);
}

/* A known origin is not even read. */
static struct span inlined_function_text(struct share *share, pool_id origin)
{
    const struct places *places = share->places;
    struct span text;
    return text_cache_find(&places->texts, ORIGIN_KEY | origin, &text)
               ? text
               : keep_function(share, ORIGIN_KEY | origin,
                               origin_get(&places->index->pool, origin).symbol);
}

static struct span file_text(struct share *share, pool_id file)
{
    const struct places *places = share->places;
    struct span text;
    if (text_cache_find(&places->texts, FILE_KEY | file, &text))
        return text;
    const char *path = source_file_get(&places->index->pool, file).full ?: "??";
    return keep_text(share, FILE_KEY | file,
                     span_of_string(places->options.omits_folders ? path_basename(path) : path));
}

static const char *symbol_at(struct binary *binary, uint64_t address)
{
    struct symbol symbol;
    return symbols_at(binary_symbols(binary), address, &symbol) ? symbol.name : NULL;
}

/* Like llvm-addr2line, names a compiler's copy, such as f.cold or f.lto_priv.0, by its symbol,
 * but only if that is in the file itself rather than in its debug file. */
static const char *outermost_name(struct binary *binary, const char *name, uint64_t address)
{
    if (name && binary_symbols(binary)->tables[0].elf != binary->elf)
        return name;
    const char *symbol = symbol_at(binary, address);
    return !name || (symbol && strchr(symbol, '.') && !strchr(symbol, '@')) ? symbol : name;
}

static void add_inline_chain(struct share *share, const struct record *record, uint64_t address)
{
    const struct places *places = share->places;
    struct row row;
    if (!record_row_at(record, address, &row))
        row = (struct row){0};
    record_scopes_at(record, address, &share->scopes);
    for (struct inline_link link = {0}; inline_chain_next(&share->scopes, &link);) {
        struct span function = {0};
        if (!link.is_outermost) {
            function = inlined_function_text(share, link.scopes->origin);
        } else if (places->options.has_functions) {
            const char *name = symbol_for_bare_name(places->binary, record, NULL)
                                   ?: origin_get(record->pool, link.scopes->origin).symbol;
            function = function_text(share, outermost_name(places->binary, name, address));
        }
        const struct place place = link.is_innermost ? row.covering : link.call;
        const struct source_place found = {function, file_text(share, place.file), place.line,
                                           .discriminator =
                                               link.is_innermost ? row.discriminator : 0};
        array_push(&share->found, found);
        if (!places->options.has_callers)
            break;
    }
}

static void add_places(struct share *share, uint64_t address)
{
    struct record record;
    if (index_find_known(share->places->index, address, &record)) {
        add_inline_chain(share, &record, address);
        return;
    }
    const char *name = symbol_at(share->places->binary, address);
    const struct source_place found = {function_text(share, name), span_of_string("??"),
                                       .is_unknown = !name};
    array_push(&share->found, found);
}

static void answer_share(void *context, size_t number)
{
    struct places *places = context;
    /* A copy, because its neighbours share a cache line with it. */
    struct share share = places->shares[number];
    share.places = places;
    share.found.count = 0;
    const size_t first = number * places->share_size;
    const size_t end = MIN(first + places->share_size, places->questions.count);
    for (size_t i = first; i < end; i++) {
        const struct question question = places->questions.items[i];
        const size_t before = share.found.count;
        add_places(&share, question.address);
        places->answers[question.position] =
            (struct answer){question.address, .count = share.found.count - before};
    }
    /* Only now have the places stopped moving. */
    for (size_t i = first, passed = 0; i < end; i++) {
        struct answer *answer = &places->answers[places->questions.items[i].position];
        answer->places = &share.found.items[passed];
        passed += answer->count;
    }
    places->shares[number] = share;
}

static size_t cached_text_size(const struct places *places)
{
    size_t size = 0;
    for (size_t i = 0; i < MOST_SHARES; i++)
        size += places->shares[i].texts.total;
    return size;
}

static void answer_questions(void *context)
{
    struct places *places = context;
    /* It is asked again when the index has proved damaged, and the keys were that index's. */
    if (places->was_asked || cached_text_size(places) > MOST_CACHED_TEXT) {
        text_cache_clear(&places->texts);
        for (size_t i = 0; i < MOST_SHARES; i++)
            arena_deinit(&places->shares[i].texts);
    }
    places->was_asked = true;
    choose_index(places);
    /* To make a record changes the index, so only the reading is shared. */
    struct record record;
    if (!places->index->cache.is_complete)
        array_each (question, &places->questions)
            index_find(places->index, question->address, &record);
    binary_symbols(places->binary); /* the first call looks for them */
    parallel_for(howmany(places->questions.count, places->share_size), answer_share, places);
}

const struct answer *places_find(struct places *places, const uint64_t *addresses, size_t count)
{
    places->questions.count = 0;
    for (size_t i = 0; i < count; i++)
        array_push(&places->questions, (struct question){addresses[i], i});
    array_sort_by_key(&places->questions);
    places->answers = reallocate(places->answers, count, sizeof *places->answers);
    places->share_size = MAX(howmany(count, MOST_SHARES), LEAST_SHARE);
    places->was_asked = false;
    session_ask(places->session, answer_questions, places);
    return places->answers;
}
