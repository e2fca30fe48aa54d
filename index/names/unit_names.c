#include "index/names/unit_names.h"

#include "dwarf/info/functions.h"

struct walk {
    struct unit_names *out;
    struct map *hashes;
    struct unit *unit; /* the CU */
    bool has_scopes;   /* as C++ and Rust do; C's nested types are global */
    bool enters_blocks;
    struct map imported;
    struct parents parents;
    struct buffer text;
};

struct enclosing {
    uint64_t key;
    enum { IN_NAMESPACE, IN_CLASS, IN_FUNCTION } kind;
    bool is_anonymous, is_library;
    int depth;
};

static uint64_t walk_children(struct walk *walk, const struct die *parent, struct enclosing scope);

/* 0 if it has no name. */
static uint64_t name_hash(struct walk *walk, const struct die *die)
{
    const uint64_t key = die_string_key(die, AT_NAME);
    uint64_t hash = key ? map_get(walk->hashes, key).number : 0;
    const char *name = hash ? NULL : die_string(die, AT_NAME);
    if (name && (hash = name_part_hash(span_of_string(name))) && key)
        map_put_number(walk->hashes, key, hash);
    return hash;
}

static uint64_t key_by_parents(struct walk *walk, const struct die *die)
{
    walk->text.size = 0;
    if (language_is_fortran(walk->unit->language))
        append_fortran_name(&walk->parents, die, &walk->text);
    else if (!walk->has_scopes)
        buffer_string(&walk->text, die_inherited_string(die, AT_NAME) ?: "");
    else
        append_qualified_name(&walk->parents, die, &walk->text);
    return walk->text.size ? name_key(buffer_text(&walk->text)) : 0;
}

/* 0 if it has no name. A definition may stand outside the scope of its declaration. */
static uint64_t key_of(struct walk *walk, const struct die *die, struct enclosing scope)
{
    if (die_has(die, AT_SPECIFICATION) || die_has(die, AT_ORIGIN) ||
        (die_has(die, AT_SIGNATURE) && !die_has(die, AT_NAME)))
        return key_by_parents(walk, die);
    const uint64_t hash = name_hash(walk, die);
    return hash ? name_key_in(scope.key, hash) : 0;
}

static void note_place(const struct die *die, struct unit_name *name)
{
    struct die storage;
    const struct die *holder = die_inherit(die, AT_DECL_LINE, &storage);
    name->line = holder ? (uint32_t)die_number(holder, AT_DECL_LINE) : 0;
    holder = die_inherit(die, AT_DECL_FILE, &storage);
    name->file_unit = holder ? holder->unit : NULL;
    name->file = holder ? (uint32_t)die_number(holder, AT_DECL_FILE) : 0;
}

static void add(struct walk *walk, const struct die *die, struct enclosing scope,
                struct unit_name name)
{
    name.unit = die->unit;
    name.offset = die->offset;
    note_place(die, &name);
    if (scope.is_anonymous || (name.flags & NAME_RANK) == (NAME_IS_DEFINED | NAME_HAS_ADDRESS))
        name.variant = walk->unit->skeleton->offset + 1;
    if (name.key)
        array_push(&walk->out->names, name);
}

/* A linker gives a variable that it discards the address 0, or one with all bits set. */
static bool has_address(const struct die *variable)
{
    struct cursor in = cursor_over(die_block(variable, AT_LOCATION));
    const uint8_t size = variable->unit->address_size;
    if (!cursor_left(&in) || cursor_u8(&in) != DW_OP_addr)
        return die_block(variable, AT_LOCATION).size;
    const uint64_t address = cursor_uint(&in, size);
    return cursor_left(&in) || ((address || variable->unit->file->elf->uses_address_zero) &&
                                address != truncate_to(UINT64_MAX, size));
}

static uint8_t linkage_of(const struct die *die)
{
    struct die storage;
    return die_inherit(die, AT_EXTERNAL, &storage) ? NAME_IS_EXTERNAL : 0;
}

static void add_variable(struct walk *walk, const struct die *die, struct enclosing scope)
{
    struct unit_name name = {key_of(walk, die, scope), .kind = NAME_VARIABLE};
    if (has_address(die)) {
        name.flags = NAME_IS_DEFINED | NAME_HAS_ADDRESS | linkage_of(die);
    } else if (die_has(die, AT_CONST_VALUE)) {
        name.flags = NAME_IS_DEFINED;
        name.variant =
            hash_mix(hash_bytes(die_block(die, AT_CONST_VALUE)), die_number(die, AT_CONST_VALUE));
    } else if (die_has(die, AT_SPECIFICATION) || die_has(die, AT_ORIGIN)) {
        return;
    } else {
        name.flags = linkage_of(die);
    }
    add(walk, die, scope, name);
    /* C's `asm` labels, as glibc's `__GI_` names are. */
    const char *label = walk->has_scopes || language_is_fortran(walk->unit->language)
                            ? NULL
                            : die_inherited_string(die, AT_LINKAGE_NAME);
    if (label && name_key(label) != name.key) {
        name.key = name_key(label);
        add(walk, die, scope, name);
    }
}

static void add_function(struct walk *walk, const struct die *die, struct enclosing scope)
{
    uint64_t address;
    if (die_has(die, AT_RANGES) ||
        (die_address(die, AT_LOW_PC, &address) && dwarf_is_live(die->unit->file->dwarf, address)))
        add(walk, die, scope,
            (struct unit_name){key_of(walk, die, scope), .kind = NAME_FUNCTION,
                               .flags = NAME_IS_DEFINED | NAME_HAS_ADDRESS | linkage_of(die)});
}

/* A procedure that another contains is named after its host alone. */
static void add_contained(struct walk *walk, const struct die *host)
{
    const struct enclosing scope = {.key = name_key(die_inherited_string(host, AT_NAME) ?: "")};
    struct die child;
    die_each_child (&child, host)
        if (child.tag == DW_TAG_subprogram)
            add_function(walk, &child, scope);
}

static void add_typedef(struct walk *walk, const struct die *die, struct enclosing scope)
{
    struct die target;
    const bool has_target = walk->has_scopes && die_follow(die, AT_TYPE, &target);
    add(walk, die, scope,
        (struct unit_name){
            key_of(walk, die, scope),
            has_target ? hash_mix(name_hash(walk, &target), die_number(die, AT_DECL_LINE)) : 0,
            .kind = NAME_TYPEDEF, .flags = NAME_IS_DEFINED});
}

/* Returns its key. */
static uint64_t add_tagged(struct walk *walk, const struct die *die, struct enclosing scope,
                           enum name_kind kind)
{
    const uint64_t key = key_of(walk, die, scope);
    const bool is_defined = !die_has(die, AT_DECLARATION) || die_has(die, AT_SIGNATURE);
    if (is_defined || scope.kind != IN_CLASS)
        add(walk, die, scope,
            (struct unit_name){
                key, hash_mix(die_number(die, AT_BYTE_SIZE), die_number(die, AT_DECL_LINE)),
                .kind = (uint8_t)kind,
                .flags =
                    (is_defined ? NAME_IS_DEFINED : 0) | (walk->has_scopes ? 0 : NAME_IS_TAG)});
    return key;
}

static void add_enumeration(struct walk *walk, const struct die *die, struct enclosing scope)
{
    const uint64_t key = add_tagged(walk, die, scope, NAME_ENUM);
    struct die child, definition;
    if (die_follow(die, AT_SIGNATURE, &definition))
        die = &definition;
    if (die_has(die, AT_ENUM_CLASS))
        scope.key = key;
    die_each_child (&child, die)
        add(walk, die, scope,
            (struct unit_name){key_of(walk, &child, scope),
                               hash_mix(key, die_number(&child, AT_CONST_VALUE)),
                               .distance = (uint32_t)(child.offset - die->offset), NAME_ENUMERATOR,
                               NAME_IS_DEFINED});
}

static uint64_t add_class(struct walk *walk, const struct die *die, struct enclosing scope)
{
    /* gdb does not name a derived type after its module. */
    scope.key = language_is_fortran(walk->unit->language) ? GLOBAL_SCOPE : scope.key;
    const uint64_t key =
        add_tagged(walk, die, scope, die->tag == DW_TAG_union_type ? NAME_UNION : NAME_STRUCT);
    scope.key = walk->has_scopes && key ? key : scope.key;
    scope.kind = IN_CLASS;
    return walk_children(walk, die, scope);
}

static uint64_t add_namespace(struct walk *walk, const struct die *die, struct enclosing scope)
{
    const uint64_t key = key_of(walk, die, scope);
    add(walk, die, scope, (struct unit_name){key, .kind = NAME_NAMESPACE, NAME_IS_DEFINED});
    if (key && die_has(die, AT_EXPORT_SYMBOLS)) {
        array_push(&walk->out->directives, (struct directive){scope.key, .used = key});
        array_push(&walk->out->directives,
                   (struct directive){key_of_inside(scope.key), .used = key});
    }
    scope.is_anonymous |= !key;
    scope.is_library |= key == name_key("std") || key == name_key("__gnu_cxx");
    scope.key = key ?: scope.key;
    return walk_children(walk, die, scope);
}

bool follow_alias(const struct die *die, struct die *out)
{
    *out = *die;
    for (int hops = 0; out->tag == DW_TAG_imported_declaration; hops++)
        if (hops > MAX_NESTING || !die_follow(out, AT_IMPORT, out))
            return false;
    return true;
}

/* A using-declaration or a namespace's alias: its name stands for the one that it imports. */
static void add_alias(struct walk *walk, const struct die *die, struct enclosing scope)
{
    struct die imported;
    if (!follow_alias(die, &imported))
        return;
    if (imported.tag == DW_TAG_namespace && scope.kind == IN_NAMESPACE)
        add(walk, die, scope,
            (struct unit_name){key_of(walk, die, scope), key_by_parents(walk, &imported),
                               .kind = NAME_NAMESPACE, NAME_IS_DEFINED});
    const char *name = die_string(die, AT_NAME) ?: die_inherited_string(&imported, AT_NAME);
    const uint64_t used = name ? key_by_parents(walk, &imported) : 0;
    if (used)
        array_push(&walk->out->directives,
                   (struct directive){name_key_in(scope.key, name_part_hash(span_of_string(name))),
                                      used, (uint32_t)die_number(die, AT_DECL_LINE), die_key(die),
                                      name});
}

static void add_template_parameter(struct walk *walk, const struct die *die, struct enclosing scope)
{
    const bool is_type = die->tag == DW_TAG_template_type_parameter;
    add(walk, die, scope,
        (struct unit_name){key_of(walk, die, scope), .kind = is_type ? NAME_TYPEDEF : NAME_VARIABLE,
                           .flags = NAME_IS_DEFINED});
}

/* In C++ a name means the same in every unit, so a whole CU that is imported adds nothing. */
static bool lends_names(const struct walk *walk, const struct die *imported)
{
    return imported->tag == DW_TAG_partial_unit ||
           (imported->tag == DW_TAG_compile_unit && !walk->has_scopes);
}

static void add_directive(struct walk *walk, const struct die *die, const struct die *namespace,
                          struct enclosing scope)
{
    const uint64_t used = key_by_parents(walk, namespace);
    if (!used || used == scope.key)
        return;
    array_push(&walk->out->directives,
               (struct directive){scope.key, used, (uint32_t)die_number(die, AT_DECL_LINE),
                                  die_key(die), die_string(namespace, AT_NAME)});
    uint64_t outer = GLOBAL_SCOPE;
    for (const char *rest = buffer_text(&walk->text); *rest;) {
        outer = name_key_in(outer, name_part_hash(name_next_part(&rest)));
        array_push(&walk->out->directives, (struct directive){key_of_inside(outer), .used = used});
    }
}

static void add_import(struct walk *walk, const struct die *die, struct enclosing scope)
{
    struct die imported;
    if (!die_follow(die, AT_IMPORT, &imported))
        return;
    if (die->tag == DW_TAG_imported_module) {
        add_directive(walk, die, &imported, scope);
    } else if (lends_names(walk, &imported) &&
               !map_get(&walk->imported, die_key(&imported)).number) {
        map_put_number(&walk->imported, die_key(&imported), 1);
        walk_children(walk, &imported, scope);
    }
}

static bool is_wanted(const struct die_outline *outline, struct enclosing scope)
{
    switch (outline->tag) {
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
        return true;
    case DW_TAG_subprogram:
        return outline_is_function_with_code(outline) && scope.kind != IN_FUNCTION;
    case DW_TAG_typedef:
    case DW_TAG_imported_module:
        return scope.kind != IN_CLASS;
    case DW_TAG_imported_declaration:
        /* The library has hundreds in every unit, which only repeat C's names. */
        return scope.kind != IN_CLASS && !scope.is_library;
    case DW_TAG_template_type_parameter:
    case DW_TAG_template_value_parameter:
    case DW_TAG_lexical_block:
        return scope.kind == IN_FUNCTION;
    case DW_TAG_variable:
    case DW_TAG_constant:
    case DW_TAG_base_type:
    case DW_TAG_module:
    case DW_TAG_namespace:
    case DW_TAG_imported_unit:
        return scope.kind == IN_NAMESPACE;
    default:
        return false;
    }
}

/* Returns the offset after its children if it has walked them, and otherwise 0. */
static uint64_t visit(struct walk *walk, const struct die *die, struct enclosing scope)
{
    switch (die->tag) {
    case DW_TAG_module:
        return language_is_fortran(walk->unit->language) ? add_namespace(walk, die, scope) : 0;
    case DW_TAG_namespace:
        return add_namespace(walk, die, scope);
    case DW_TAG_lexical_block:
        return walk->enters_blocks ? walk_children(walk, die, scope) : 0;
    case DW_TAG_imported_declaration:
        add_alias(walk, die, scope);
        return 0;
    case DW_TAG_template_type_parameter:
    case DW_TAG_template_value_parameter:
        add_template_parameter(walk, die, scope);
        return 0;
    case DW_TAG_enumeration_type:
        add_enumeration(walk, die, scope);
        return 0;
    case DW_TAG_subprogram:
        add_function(walk, die, scope);
        if (language_is_fortran(walk->unit->language))
            add_contained(walk, die);
        return 0;
    case DW_TAG_variable:
    case DW_TAG_constant:
        add_variable(walk, die, scope);
        return 0;
    case DW_TAG_typedef:
    case DW_TAG_base_type:
        add_typedef(walk, die, scope);
        return 0;
    case DW_TAG_imported_module:
    case DW_TAG_imported_unit:
        add_import(walk, die, scope);
        return 0;
    default:
        return add_class(walk, die, scope);
    }
}

static uint64_t walk_children(struct walk *walk, const struct die *parent, struct enclosing scope)
{
    struct unit *unit = parent->unit;
    if (!parent->has_children)
        return parent->next;
    if (++scope.depth > MAX_NESTING) {
        unit_damage(unit, parent->offset, "scopes are nested deeper than the limit of 400",
                    "left out the inner ones");
        return 0;
    }
    struct die_outline outline;
    for (uint64_t at = parent->next; die_outline(unit, at, &outline);) {
        if (!outline.tag)
            return outline.next;
        struct die die;
        const uint64_t end =
            is_wanted(&outline, scope) && die_read(unit, at, &die) ? visit(walk, &die, scope) : 0;
        at = end ?: outline.sibling ?: outline.has_children ? die_skip(unit, at) : outline.next;
    }
    return unit->end;
}

static void read_names(const struct die *top, struct enclosing scope, bool enters_blocks,
                       struct map *hashes, struct unit_names *out)
{
    const uint16_t language = top->unit->language;
    struct walk walk = {out, hashes, top->unit, .enters_blocks = enters_blocks,
                        .has_scopes = language_is_cxx(language) || language == DW_LANG_Rust};
    walk_children(&walk, top, scope);
    map_deinit(&walk.imported);
    parents_deinit(&walk.parents);
    buffer_deinit(&walk.text);
}

bool unit_has_own_names(struct unit *unit)
{
    struct die root;
    return die_read_root(unit, &root) && root.tag != DW_TAG_partial_unit;
}

void unit_names_read(struct unit *unit, struct map *hashes, struct unit_names *out)
{
    struct die root;
    if (die_read_root(unit_contents(unit), &root))
        read_names(&root, (struct enclosing){.key = GLOBAL_SCOPE}, false, hashes, out);
}

void unit_names_read_local(const struct die *block, bool enters_blocks, struct unit_names *out)
{
    struct map hashes = {0};
    read_names(block, (struct enclosing){LOCAL_SCOPE, .kind = IN_FUNCTION}, enters_blocks, &hashes,
               out);
    map_deinit(&hashes);
}

void unit_names_deinit(struct unit_names *names)
{
    array_deinit(&names->names);
    array_deinit(&names->directives);
}

bool unit_name_die(const struct unit_name *name, struct die *out)
{
    return die_read(name->unit, name->offset + name->distance, out);
}
