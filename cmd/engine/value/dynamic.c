/* The complete object behind a polymorphic one, by its virtual table (Itanium C++ ABI, 2.5). */
#include "cmd/engine/value/virtual_table.h"
#include "core/elf/demangle.h"

static const struct type *class_of_table(struct program *program, uint64_t table,
                                         const struct type *declared)
{
    static const char opening[] = "vtable for ";
    /* The address point of a class with no virtual methods is just past its table's end. */
    struct module *module = process_module_at(&program->process, table - 1);
    struct index *index = program_detailed_index(program, module);
    struct symbol symbol;
    AUTO_BUFFER text = {0};
    if (!index || !symbols_at(binary_symbols(module->binary), table - 1 - module->bias, &symbol))
        return NULL;
    AUTO_FREE char *mangled = symbol_without_version(symbol.name);
    demangle(mangled, NAME_IN_FULL, &text);
    if (strncmp(buffer_text(&text), opening, strlen(opening)) != 0)
        return NULL;
    const char *name = buffer_text(&text) + strlen(opening);
    if (strcmp(name, declared->name ?: "") == 0)
        return declared;
    return type_find_class(program, type_source_of(program, module, index), name);
}

bool value_dynamic(struct frame_context *context, struct value object, struct value *out)
{
    struct process *process = &context->program->process;
    const uint8_t word = process->arch->word_size;
    uint64_t table, offset_to_top;
    if (object.error || !object.in_memory || !type_has_virtual_table(object.type) ||
        !process_read_word(process, object.address, &table) ||
        !process_read_word(process, table - 2 * (uint64_t)word, &offset_to_top))
        return false;
    const struct type *type = class_of_table(context->program, table, type_resolve(object.type));
    if (type)
        *out = value_at(type, object.address + (uint64_t)sign_extend(offset_to_top, word));
    return type;
}

static const struct type *qualified_like(struct program *program, const struct type *model,
                                         const struct type *type)
{
    for (; model->kind == TYPE_QUALIFIED; model = model->target)
        type = type_make(program, (struct type){TYPE_QUALIFIED, model->flags, .target = type});
    return type;
}

bool value_dynamic_pointer(struct frame_context *context, struct value pointer, struct value *out)
{
    struct program *program = context->program;
    struct value object;
    if (pointer.error)
        return false;
    const struct type *type = type_strip(pointer.type);
    if ((type->kind != TYPE_POINTER && type->kind != TYPE_REFERENCE) ||
        !value_dynamic(context, value_dereference(context, pointer), &object))
        return false;
    type = type_make(program,
                     (struct type){type->kind, type->flags, type->size,
                                   .target = qualified_like(program, type->target, object.type)});
    *out = value_of_number(context, qualified_like(program, pointer.type, type), object.address);
    return true;
}
