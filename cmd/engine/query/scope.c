/* What is in scope at an address. It is read from DWARF, since records keep only what a location
 * means, and not how it was written. */
#include "cmd/engine/format/location_text.h"
#include "cmd/engine/lookup/call.h"
#include "cmd/engine/query/question.h"
#include "cmd/engine/site.h"
#include "cmd/engine/value/locals.h"
#include "dwarf/info/lists.h"
#include "dwarf/info/unit_ranges.h"
#include "index/records/builder.h"

struct walk {
    struct location_context context;
    const struct type_source *types;
    struct builder *builder;
    uint64_t address; /* in the file */
    struct arena *arena;
    scoped_name_array *out;
};

struct hashed_name {
    uint64_t bucket;
    struct scoped_name name;
};

static bool describe(const struct walk *walk, const struct die *die, struct scoped_name *out)
{
    const bool is_label = die->tag == DW_TAG_label;
    const char *name =
        is_label || die->tag == DW_TAG_variable || die->tag == DW_TAG_formal_parameter
            ? die_inherited_string(die, AT_NAME)
            : NULL;
    if (!name || die_has(die, AT_DECLARATION))
        return false;
    AUTO_BUFFER text = {0};
    struct die storage;
    uint64_t address;
    *out = (struct scoped_name){arena_string(walk->arena, name),
                                .size = walk->context.arch->word_size};
    if (!is_label) {
        const pool_id type =
            builder_type(walk->builder, die_inherit(die, AT_TYPE, &storage) ?: die);
        out->size = type_size(type_from(walk->types, type));
        append_location_text(&walk->context, die, &text);
    } else if (die_address(die, AT_LOW_PC, &address)) {
        buffer_format(&text, "a label at address 0x%jx", address + walk->context.module->bias);
    }
    out->location = text.size ? arena_text(walk->arena, buffer_span(&text)) : NULL;
    return true;
}

static void list_block(const struct walk *walk, const struct die *block)
{
    ARRAY(struct hashed_name) names = {0};
    struct die child;
    struct scoped_name name;
    die_each_child (&child, block)
        if (describe(walk, &child, &name))
            array_push(&names, (struct hashed_name){.name = name});
    if (block->tag == DW_TAG_lexical_block) {
        array_each (each, &names)
            each->bucket = block_order_of(each->name.name, names.count);
        array_sort_by_key(&names);
    }
    array_each (each, &names)
        array_push(walk->out, each->name);
    array_deinit(&names);
}

/* Innermost first. False once an inlined function is complete, which hides what is around it. */
static bool list_from_inside(const struct walk *walk, const struct die *block, int depth)
{
    struct die child;
    if (depth < MAX_NESTING && die_inner_scope(block, walk->address, &child) &&
        !list_from_inside(walk, &child, depth + 1))
        return false;
    list_block(walk, block);
    return block->tag == DW_TAG_lexical_block;
}

static void list_scope(struct program *program, uint64_t address, struct arena *arena,
                       scoped_name_array *out)
{
    struct module *module = process_module_at(&program->process, address);
    struct index *index = program_detailed_index(program, module);
    struct dwarf *dwarf = index ? index_dwarf(index) : NULL;
    struct unit *unit =
        dwarf ? dwarf_unit_at(dwarf, address - module->bias, SEARCH_ALL_UNITS) : NULL;
    if (!unit)
        return;
    struct die function;
    const struct walk walk = {{program->process.arch, module, &function},
                              type_source_of(program, module, index),
                              index_builder(index, unit),
                              address - module->bias,
                              arena,
                              out};
    if (read_function_at(walk.builder, walk.address, &function))
        list_from_inside(&walk, &function, 0);
}

bool code_list_scope(struct program *program, uint64_t address, struct arena *arena,
                     scoped_name_array *out, struct error *error)
{
    until_sound (program) {
        out->count = 0;
        list_scope(program, address, arena, out);
    }
    return question_succeeded(program, NULL, error);
}
