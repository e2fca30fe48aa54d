/* typeid: the object that describes a type (Itanium C++ ABI, 2.9). */
#include "cmd/engine/expression/classes.h"
#include "cmd/engine/format/type_name.h"
#include "cmd/engine/value/globals.h"
#include "cmd/engine/value/spelling.h"
#include "cmd/engine/value/virtual_table.h"
#include "core/elf/demangle.h"

/* Few programs describe std::type_info. The name of the stand-in is gdb's. */
static const struct type *type_info_type(const struct evaluator *evaluator)
{
    struct program *program = evaluator->scope.context->program;
    const uint64_t word = arch_of(evaluator)->word_size;
    const struct type *described = lookup_type(&evaluator->scope, "std::type_info", TAG_STRUCT);
    if (described && !(type_resolve(described)->flags & TYPE_IS_INCOMPLETE))
        return described;
    const struct type *letter =
        type_make(program, (struct type){TYPE_QUALIFIED, TYPE_IS_CONST, .target = &builtin_char});
    const struct member members[] = {
        {MEMBER_FIELD, .name = "_vptr.type_info", .type = type_pointer_to(program, &builtin_void)},
        {MEMBER_FIELD, .name = "__name", .type = type_pointer_to(program, letter),
         .number = (int64_t)(8 * word)}};
    return type_make_with(
        program, (struct type){TYPE_STRUCTURE, .size = 2 * word, .name = "gdb_gnu_v3_type_info"},
        (struct members){members, COUNT_OF(members)});
}

static bool find_in_module(struct process *process, struct module *module, uint64_t key,
                           uint64_t *address)
{
    static const char opening[] = "typeinfo for ";
    struct binary *binary = module_binary(process, module);
    const struct symbols *symbols = binary ? binary_symbols(binary) : NULL;
    for (uint32_t number = 1; symbols && number < symbols_count(symbols); number++) {
        const struct symbol symbol = symbols_get(symbols, number);
        if (!starts_with(symbol.name, "_ZTI") || symbol.section == SHN_UNDEF)
            continue;
        AUTO_FREE char *bare = symbol_without_version(symbol.name);
        AUTO_BUFFER text = {0};
        demangle(bare, NAME_AS_SYMBOL, &text);
        if (span_starts_with(buffer_span(&text), opening) &&
            name_key(buffer_text(&text) + strlen(opening)) == key) {
            *address = symbol.address + module->bias;
            return true;
        }
    }
    return false;
}

static struct value find_by_symbol(const struct evaluator *evaluator, const struct type *info,
                                   const struct type *type)
{
    const struct name_query order = {.program = evaluator->scope.context->program};
    AUTO_BUFFER name = {0};
    struct module *module;
    uint64_t address;
    append_declaration(&(struct type_speller){DW_LANG_C_plus_plus, .strips_typedefs = true},
                       type_strip(type), "", &name);
    for (size_t i = 0; (module = global_next_module(&order, &i));)
        if (find_in_module(&order.program->process, module, name_key(buffer_text(&name)), &address))
            return value_at(info, address);
    return failure(evaluator, "could not find typeinfo symbol for '%s'", buffer_text(&name));
}

struct value evaluate_typeid(const struct evaluator *evaluator, const struct node *node)
{
    const struct type *info = type_info_type(evaluator);
    struct value object = evaluate_type(evaluator, node);
    if (object.error || evaluator->wants_only_type)
        return object.error ? object : value_at(info, 0);
    const struct type *type = type_referent(object.type);
    if (node->kind == NODE_TYPE || !type_has_virtual_table(type))
        return find_by_symbol(evaluator, info, type);
    /* The word before a virtual table's first function points at it. */
    const struct type *word = make_word(evaluator, 0, false).type;
    object = without_reference(evaluator, evaluate(evaluator, node));
    object = operand(evaluator, value_part(object, word, 0));
    if (!object.error)
        object = operand(evaluator, value_at(word, (uint64_t)value_bits(&object) - word->size));
    if (object.error)
        return object;
    return value_bits(&object) ? value_at(info, (uint64_t)value_bits(&object))
                               : failure(evaluator, "The class was compiled without RTTI.");
}
