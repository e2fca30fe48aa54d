#include "index/records/naming.h"

#include "core/elf/ada.h"
#include "core/elf/demangle.h"

/* The demangler is gcc's own, and knows gcc's names but for these parts: template parameter
 * declarations, constraints, new builtin types, expressions, conversion operators and explicit
 * object parameters. */
static bool has_doubtful_code(const char *name)
{
    for (const char *at = name; (at = strpbrk(at, "TQDXvH")) && at[1]; at++)
        if (*at == 'Q' || *at == 'X' || (*at == 'T' && strchr("kntpy", at[1])) ||
            (*at == 'D' && strchr("BFUTty", at[1])) || (*at == 'v' && at[-1] == 'c') ||
            (*at == 'H' && at[-1] == 'N'))
            return true;
    return strlen(name) > MAX_MANGLED_SIZE;
}

/* To demangle the name of every inlined call would cost as much as the rest of a record. */
static bool is_rejected(const struct builder *builder, const char *name)
{
    if (!is_mangled_cxx(name) || (builder->is_from_gcc && !has_doubtful_code(name)))
        return false;
    AUTO_BUFFER readable = {0};
    demangle(name, NAME_WITHOUT_PARAMETERS, &readable);
    return span_equal(buffer_span(&readable), span_of_string(name));
}

static bool has_usable_linkage_name(struct builder *builder, const struct die *function)
{
    struct die storage;
    const struct die *holder = die_inherit(function, AT_LINKAGE_NAME, &storage);
    if (!holder)
        return false;
    /* gcc's names pass an easier test. */
    const uint32_t test = builder->is_from_gcc ? 1 : 2;
    const uint64_t key = string_note_key(holder, AT_LINKAGE_NAME, NOTE_OF_DEMANGLING);
    if (pool_recall(builder->pool, key) == test)
        return true;
    const char *name = die_string(holder, AT_LINKAGE_NAME);
    if (!name || is_rejected(builder, name))
        return false;
    pool_note(builder->pool, key, test);
    return true;
}

static bool append_built_name(struct builder *builder, const struct die *function,
                              struct buffer *out)
{
    const uint16_t language = builder->unit->language;
    if (language_is_fortran(language))
        return append_fortran_name(&builder->parents, function, out);
    if (language_is_ada(language))
        return ada_decode(symbol_of(function) ?: "", out);
    if (language != DW_LANG_Rust && !language_is_cxx(language))
        return false;
    return (language == DW_LANG_Rust || !has_usable_linkage_name(builder, function)) &&
           append_qualified_name(&builder->parents, function, out);
}

pool_id shown_name(struct builder *builder, const struct die *function)
{
    AUTO_BUFFER name = {0};
    return append_built_name(builder, function, &name)
               ? pool_add_string(builder->pool, buffer_text(&name))
               : 0;
}

pool_id enclosing_name(struct builder *builder, const struct die *function, pool_id shown)
{
    AUTO_BUFFER name = {0};
    struct die enclosing;
    const bool is_lambda =
        shown &&
        span_starts_with(span_of_string(pool_string(builder->pool, shown) ?: ""), "operator()");
    return is_lambda && find_enclosing_function(&builder->parents, function, &enclosing) &&
                   append_qualified_name(&builder->parents, &enclosing, &name)
               ? pool_add_string(builder->pool, buffer_text(&name))
               : 0;
}

static bool lacks_types_and_scopes(struct unit *unit)
{
    struct die root, child;
    if (!die_read_root(unit, &root))
        return false;
    die_each_child (&child, &root)
        if (child.tag != DW_TAG_subprogram && child.tag != DW_TAG_variable)
            return false;
    return true;
}

bool has_bare_name(struct builder *builder, const struct die *function)
{
    enum { BARE = 1, WHOLE };
    struct die storage;
    if (!language_is_cxx(builder->unit->language) ||
        die_inherit(function, AT_LINKAGE_NAME, &storage))
        return false;
    const struct die *named = die_inherit(function, AT_NAME, &storage);
    if (!named)
        return false;
    const uint64_t key = (uintptr_t)named->unit;
    if (!map_get(&builder->bare_units, key).number)
        map_put_number(&builder->bare_units, key,
                       lacks_types_and_scopes(named->unit) ? BARE : WHOLE);
    return map_get(&builder->bare_units, key).number == BARE;
}

const char *symbol_for_bare_name(struct binary *binary, const struct record *record,
                                 struct buffer *shown)
{
    struct symbol symbol;
    if (!(record->flags & RECORD_HAS_BARE_NAME) || !binary ||
        !symbols_at(binary_symbols(binary), record->entry, &symbol) ||
        symbol.address != record->entry || !is_mangled_cxx(symbol.name))
        return NULL;
    const char *bare = origin_get(record->pool, record_scope(record).origin).symbol ?: "";
    AUTO_BUFFER whole = {0};
    demangle(symbol.name, NAME_WITHOUT_PARAMETERS, &whole);
    /* The symbol may be that of another function, which the linker folded with this one. */
    if (strcmp(buffer_text(&whole), symbol.name) == 0 ||
        !memmem(whole.data, whole.size, bare, strcspn(bare, "< ")))
        return NULL;
    if (shown)
        buffer_append(shown, buffer_span(&whole));
    return symbol.name;
}
