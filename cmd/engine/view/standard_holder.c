/* The text of C++'s holders and smart pointers. */
#include <inttypes.h>

#include "cmd/engine/view/gnu/short_name.h"
#include "cmd/engine/view/standard.h"
#include "core/elf/demangle.h"
#include "dwarf/info/names.h"

/* A container's own heading and children follow the holder's heading. */
static void hold(struct view *view, const char *label, struct value held)
{
    if (!gnu_has_children(held.type ?: &unknown_type)) {
        view_holder(view, label, held);
        return;
    }
    view_heading(view, "%s containing ", view->heading);
    view->kind = VIEW_VALUE;
    view->role = ROLE_HOLDER;
    view->inner = held;
}

static const char *short_name(struct view *view, const struct type *type)
{
    AUTO_BUFFER name = {0};
    const char *full = view_type_name(view, type);
    return append_known_name(full, &name) ? arena_string(view->context->arena, buffer_text(&name))
                                          : full;
}

void view_optional(struct view *view, const char *own, const struct type *type, uint64_t is_engaged,
                   struct value storage)
{
    view_check(view, is_engaged <= 1, "it is neither empty nor full");
    view_heading(view, "%s<%s>%s", own, short_name(view, type),
                 is_engaged ? "" : " [no contained value]");
    if (is_engaged)
        hold(view, "[contained value]", value_part(storage, type, 0));
}

/* The alternatives are read from the nested unions, because gcc can leave a pack out of DWARF. */
void view_variant(struct view *view, struct value storage, struct value tag,
                  struct variant_shape shape)
{
    const uint64_t index = view_number(view, tag);
    const struct type *held = NULL;
    struct value rest = storage, first;
    AUTO_BUFFER names = {0};
    for (uint64_t i = 0;
         view_find(view, rest, shape.first, &first) && view_expect(view, i < MAX_CHAIN); i++) {
        const struct type *type = view_type_argument(view, first.type, shape.type_argument);
        buffer_format(&names, "%s%s", i ? ", " : "", short_name(view, type));
        held = i == index ? type : held;
        rest = view_member(view, rest, shape.rest);
    }
    if (!view_expect(view, names.size))
        return;
    if (!held) {
        view_check(view, sign_extend(index, type_size(tag.type)) == -1,
                   "its index is out of range");
        view_heading(view, "std::variant<%s> [no contained value]", buffer_text(&names));
        return;
    }
    view_heading(view, "std::variant<%s> [index %" PRIu64 "]", buffer_text(&names), index);
    hold(view, NULL, value_part(storage, held, 0));
}

/* The old ABI's string has an abbreviation in symbols (Itanium C++ ABI, 5.1.10), but not in DWARF.
 */
static void append_unabbreviated(struct span name, struct buffer *out)
{
    static const char brief[] = "std::string";
    for (size_t i = 0; i < name.size; i++) {
        const struct span rest = span_slice(name, i, UINT64_MAX);
        if (span_starts_with(rest, brief) &&
            strchr(",> *&", (int)span_element(rest, strlen(brief), 1))) {
            i += strlen(brief) - 1;
            buffer_string(out,
                          "std::basic_string<char, std::char_traits<char>, std::allocator<char> >");
            buffer_string(out, span_element(name, i + 1, 1) == '>' ? " " : "");
        } else {
            buffer_byte(out, name.data[i]);
        }
    }
}

const char *view_function_name(struct view *view, uint64_t address)
{
    struct process *process = &view->context->program->process;
    struct module *module = process_module_at(process, address);
    struct binary *binary = module_binary(process, module);
    symbol_array symbols = {0};
    AUTO_BUFFER name = {0};
    if (binary)
        symbols_starting_at(binary_symbols(binary), address - module->bias, &symbols);
    bool is_sure = symbols.count;
    array_each (symbol, &symbols)
        is_sure &= strcmp(symbol->name, symbols.items[0].name) == 0;
    if (is_sure)
        demangle(symbols.items[0].name, NAME_IN_FULL, &name);
    array_deinit(&symbols);
    return is_sure ? arena_string(view->context->arena, buffer_text(&name)) : NULL;
}

/* The class of "std::any::_Manager_internal<int>::_S_manage", or NULL. */
static const struct type *manager_class(struct view *view, const struct type *any, uint64_t address,
                                        const char *method)
{
    AUTO_BUFFER full = {0};
    AUTO_BUFFER name = {0};
    const char *text = view_function_name(view, address) ?: "", *end = strstr(text, method);
    if (!end)
        return NULL;
    append_unabbreviated((struct span){(const uint8_t *)text, (size_t)(end - text)}, &full);
    append_canonical(buffer_text(&full), &name);
    return type_find_class(view->context->program, any->source, buffer_text(&name));
}

const struct type *view_any_manager(struct view *view, const char *own, const struct type *any,
                                    uint64_t function, const char *method)
{
    view_heading(view, "%s%s", own, function ? "" : " [no contained value]");
    const struct type *manager = function ? manager_class(view, any, function, method) : NULL;
    view_expect(view, !function || manager);
    return manager;
}

void view_any(struct view *view, struct value held)
{
    if (!gnu_has_children(held.type))
        view_heading(view, "%s containing %s", view->heading, short_name(view, held.type));
    hold(view, "[contained value]", held);
}

void view_tuple(struct view *view, struct view_child *elements, size_t count)
{
    for (size_t i = 0; i < count; i++)
        elements[i].label = arena_format(view->context->arena, "[%zu]", i + 1);
    view->heading = count ? "std::tuple containing" : "empty std::tuple";
    view_children(view, VIEW_FIELDS, elements, count);
}

void view_atomic(struct view *view, struct value held)
{
    view_heading(view, "std::atomic<%s> = { ", view_type_name(view, type_strip(held.type)));
    view->kind = VIEW_VALUE;
    view->role = ROLE_HOLDER;
    view->inner = held;
    view->trailer = " }";
}

/* The owners together hold one weak reference. */
const char *view_counts(struct view *view, int64_t uses, int64_t weak)
{
    if (!view_check(view, uses >= 0 && weak >= (uses > 0), "its counts are impossible"))
        return "";
    view->use_count = (uint64_t)uses;
    if (!uses)
        return arena_format(view->context->arena, "expired, weak count %" PRId64, weak);
    return arena_format(view->context->arena, "use count %" PRId64 ", weak count %" PRId64, uses,
                        weak - 1);
}
