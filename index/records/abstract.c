/* What the copies of a function share: its names, and its variables' names and types. */
#include "core/base/leb.h"
#include "core/elf/demangle.h"
#include "index/records/naming.h"

uint64_t string_note_key(const struct die *die, enum slot slot, enum string_note kind)
{
    const uint64_t key = die_string_key(die, slot);
    return key ? key << 1 | kind : 0;
}

pool_id builder_string(struct builder *builder, const struct die *die, enum slot slot)
{
    if (!die)
        return 0;
    const uint64_t key = string_note_key(die, slot, NOTE_OF_ID);
    pool_id id = pool_recall(builder->pool, key);
    if (!id) {
        id = pool_add_string(builder->pool, die_string(die, slot));
        pool_note(builder->pool, key, id);
    }
    return id;
}

static const struct die *symbol_holder(const struct die *function, struct die *storage,
                                       enum slot *slot)
{
    const struct die *holder = die_inherit(function, AT_LINKAGE_NAME, storage);
    *slot = holder ? AT_LINKAGE_NAME : AT_NAME;
    return holder ?: die_inherit(function, AT_NAME, storage);
}

const char *symbol_of(const struct die *function)
{
    struct die storage;
    enum slot slot;
    const struct die *holder = symbol_holder(function, &storage, &slot);
    return holder ? die_string(holder, slot) : NULL;
}

pool_id builder_symbol(struct builder *builder, const struct die *function)
{
    struct die storage;
    enum slot slot;
    const struct die *holder = symbol_holder(function, &storage, &slot);
    return builder_string(builder, holder, slot);
}

bool builder_wants_variable(const struct builder *builder, uint16_t tag)
{
    return (builder->detail != RECORD_LINES && tag == DW_TAG_formal_parameter) ||
           (builder->detail == RECORD_LOCALS &&
            (tag == DW_TAG_variable || tag == DW_TAG_constant || tag == DW_TAG_label));
}

/* A class may be an iterator that is nothing but a pointer, which its printer follows. */
static bool may_show_referent(const struct die *type)
{
    return type->tag == DW_TAG_reference_type || type->tag == DW_TAG_rvalue_reference_type ||
           type->tag == DW_TAG_class_type || type->tag == DW_TAG_structure_type;
}

struct declaration builder_declaration(struct builder *builder, const struct die *variable,
                                       bool is_of_lost_block)
{
    struct die storage, type;
    struct declaration declaration = {die_key(variable), variable->unit,
                                      .offset = variable->offset};
    declaration.has_value = die_has(variable, AT_CONST_VALUE) || die_has(variable, AT_LOCATION);
    /* gfortran calls the variable of a namelist a declaration, and yet says where it is. */
    if (die_has(variable, AT_DECLARATION) && !die_has(variable, AT_LOCATION))
        return declaration;
    const pool_id name = builder_string(builder, die_inherit(variable, AT_NAME, &storage), AT_NAME);
    if (!name)
        return declaration;
    const struct die *typed = die_inherit(variable, AT_TYPE, &storage);
    declaration.keeps_referent =
        builder->detail == RECORD_LOCALS ||
        (typed && follow_type(typed, &type, NULL) && may_show_referent(&type));

    const pool_id type_id = typed ? builder_type(builder, typed) : 0;
    struct buffer *blob = &builder->blob;
    blob->size = 0;
    buffer_uneven_uleb(blob, name);
    buffer_uneven_uleb(blob, type_id);
    buffer_byte(blob, variable->tag == DW_TAG_label              ? VARIABLE_LABEL
                      : is_of_lost_block                         ? VARIABLE_OF_LOST_BLOCK
                      : variable->tag == DW_TAG_formal_parameter ? VARIABLE_PARAMETER
                                                                 : VARIABLE_LOCAL);
    declaration.id = pool_add(builder->pool, buffer_span(blob));
    return declaration;
}

static uint64_t definition_of(struct builder *builder, const struct die *function)
{
    struct die storage;
    const struct die *holder = die_inherit(function, AT_DECL_LINE, &storage);
    const uint64_t line = holder ? die_number(holder, AT_DECL_LINE) : 0;
    holder = die_inherit(function, AT_DECL_FILE, &storage);
    return holder ? definition_key(line_file_name(builder_line_table(builder, holder->unit),
                                                  die_number(holder, AT_DECL_FILE)),
                                   line)
                  : 0;
}

static uint32_t flags_of(const struct die *function)
{
    uint32_t flags = 0;
    struct die die = *function;
    int hops = 0;
    do
        flags |=
            (die_number(&die, AT_NORETURN) ? ORIGIN_IS_NORETURN : 0) |
            (die_number(&die, AT_ARTIFICIAL) ? ORIGIN_IS_ARTIFICIAL : 0) |
            (die_number(&die, AT_INLINE) >= DW_INL_declared_not_inlined ? ORIGIN_SAYS_INLINE : 0);
    while (++hops < MAX_ORIGIN_HOPS && die_follow_origin(&die, &die));
    return flags;
}

/* A lambda, a closure or a local class's method sees only what it has captured. */
static uint32_t detailed_flags_of(struct builder *builder, const struct die *function)
{
    const uint16_t language = function->unit->language;
    struct die outer;
    return builder->detail == RECORD_LOCALS && !language_is_cxx(language) &&
                   language != DW_LANG_Rust && language != DW_LANG_Go &&
                   find_enclosing_function(&builder->parents, function, &outer)
               ? ORIGIN_IS_NESTED
               : 0;
}

/* A detailed record needs a name only to tell folded functions apart. */
static bool needs_name(const struct builder *builder, const struct die *concrete)
{
    return builder->detail != RECORD_LOCALS || concrete->tag == DW_TAG_subprogram;
}

/* Whether it has its names and its place from its abstract origin. */
static bool is_plain_copy(const struct die *concrete)
{
    const uint64_t own = UINT64_C(1) << AT_NAME | UINT64_C(1) << AT_LINKAGE_NAME |
                         UINT64_C(1) << AT_SPECIFICATION | UINT64_C(1) << AT_DECL_FILE |
                         UINT64_C(1) << AT_DECL_LINE;
    return !(concrete->slots & own);
}

static pool_id origin_in_llvm_terms(struct builder *builder, const struct die *function)
{
    struct die storage;
    const struct die *holder = die_inherit(function, AT_DECL_LINE, &storage);
    const uint32_t line = holder ? (uint32_t)die_number(holder, AT_DECL_LINE) : 0;
    const uint64_t file = builder_declaring_file(builder, function);
    struct buffer *blob = &builder->blob;
    blob->size = 0;
    buffer_uleb(blob, builder_symbol(builder, function));
    buffer_uleb(blob, builder_string(builder, die_inherit(function, AT_NAME, &storage), AT_NAME));
    buffer_uleb(blob, file << 32 | line);
    buffer_uleb(blob, 0);
    return pool_add(builder->pool, buffer_span(blob));
}

/* A complete index refuses a name that its pool lacks, and an `asm` label need not hold it. */
static void keep_name_behind_label(struct builder *builder, const struct die *function,
                                   pool_id symbol)
{
    struct die storage;
    if (builder->is_for_complete_index && symbol &&
        !(language_is_cxx(builder->unit->language) &&
          is_mangled_cxx(pool_string(builder->pool, symbol) ?: "")))
        builder_string(builder, die_inherit(function, AT_NAME, &storage), AT_NAME);
}

/* `named` is `concrete`, or its origin if that gives the same. */
static void name_function(struct builder *builder, const struct die *concrete,
                          const struct die *named, struct abstract *out)
{
    struct buffer *blob = &builder->blob;
    blob->size = 0;
    const bool is_for_frames = builder->detail == RECORD_ARGUMENTS;
    out->definition = is_for_frames ? definition_of(builder, named) : 0;
    const pool_id symbol = needs_name(builder, concrete) ? builder_symbol(builder, named) : 0;
    keep_name_behind_label(builder, named, symbol);
    buffer_uleb(blob, symbol);
    const pool_id shown = is_for_frames ? shown_name(builder, concrete) : 0;
    buffer_uleb(blob, shown);
    buffer_uleb(blob, out->definition);
    buffer_uleb(blob, is_for_frames ? flags_of(concrete) : detailed_flags_of(builder, concrete));
    const pool_id enclosing = enclosing_name(builder, concrete, shown);
    if (enclosing)
        buffer_uleb(blob, enclosing);
    out->origin = pool_add(builder->pool, buffer_span(blob));
}

typedef ARRAY(struct declaration) declaration_array;

static void list_block(struct builder *builder, const struct die *block, declaration_array *out)
{
    struct die die;
    uint64_t next = block->next;
    for (size_t levels = block->has_children; levels && die_read(block->unit, next, &die);) {
        const bool is_entered = die.tag == DW_TAG_lexical_block && die.has_children;
        levels = levels + is_entered - !die.tag;
        next = die.has_children && !is_entered ? die_skip(die.unit, die.offset) : die.next;
        if (!builder_wants_variable(builder, die.tag))
            continue;
        struct declaration declaration = builder_declaration(builder, &die, true);
        declaration.key = die_key(block);
        declaration.is_of_block = true;
        array_push(out, declaration);
    }
}

static void list_declarations(struct builder *builder, const struct die *origin,
                              struct abstract *out)
{
    declaration_array found = {0};
    struct die child;
    die_each_child (&child, origin) {
        out->hides_names |= hides_names(&child);
        if (builder_wants_variable(builder, child.tag))
            array_push(&found, builder_declaration(builder, &child, false));
        else if (builder->detail == RECORD_LOCALS && builder->is_from_gcc &&
                 child.tag == DW_TAG_lexical_block)
            list_block(builder, &child, &found);
        else if (found.count && builder->detail != RECORD_LOCALS &&
                 child.tag == DW_TAG_lexical_block)
            break;
    }
    out->declaration_count = found.count;
    out->declarations = arena_copy(&builder->arena, found.items, found.count * sizeof *found.items);
    array_deinit(&found);
}

/* The same for all copies that add nothing to their origin. */
static uint64_t source_key(const struct die *concrete)
{
    const bool adds_nothing = !die_has(concrete, AT_LINKAGE_NAME) && !die_has(concrete, AT_NAME);
    return (adds_nothing ? die_reference_key(concrete, AT_ORIGIN) : 0) ?: die_key(concrete);
}

uint64_t builder_definition(struct builder *builder, const struct die *concrete)
{
    const uint64_t key = source_key(concrete);
    uint64_t known = map_get(&builder->places_defined, key).number;
    if (!known) {
        known = definition_of(builder, concrete) + 1;
        map_put_number(&builder->places_defined, key, known);
    }
    return known - 1;
}

static uint64_t abstract_key(const struct builder *builder, const struct die *concrete)
{
    return source_key(concrete) << 1 | needs_name(builder, concrete);
}

void builder_expect_abstract(const struct builder *builder, const struct die *concrete)
{
    const struct unit *unit = concrete->unit;
    const uint64_t key = abstract_key(builder, concrete);
    const uint64_t offset = (key >> 1) - unit->home->key_base - unit->offset;
    map_prefetch(&builder->abstracts, key);
    if (offset < unit->loaded_size)
        __builtin_prefetch(unit->bytes + offset);
}

const struct abstract *builder_abstract(struct builder *builder, const struct die *concrete)
{
    const uint64_t key = abstract_key(builder, concrete);
    struct abstract *abstract = map_get(&builder->abstracts, key).pointer;
    if (abstract)
        return abstract;
    abstract = arena_new(&builder->arena, struct abstract);
    struct die origin;
    const bool has_origin = die_follow(concrete, AT_ORIGIN, &origin);
    if (builder->in_llvm_terms)
        abstract->origin = origin_in_llvm_terms(builder, concrete);
    else if (concrete->tag != DW_TAG_lexical_block)
        name_function(builder, concrete, has_origin && is_plain_copy(concrete) ? &origin : concrete,
                      abstract);
    if (builder->detail != RECORD_LINES && has_origin)
        list_declarations(builder, &origin, abstract);
    map_put_pointer(&builder->abstracts, key, abstract);
    return abstract;
}
