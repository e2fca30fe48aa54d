/* Classes that hold a few values in themselves: pair, tuple, optional, variant and any. */
#include <inttypes.h>

#include "cmd/engine/view/gnu/gnu.h"
#include "cmd/engine/view/gnu/short_name.h"
#include "core/elf/demangle.h"
#include "dwarf/info/names.h"

/* Each class in a chain is a level of templates, of which compilers allow about a thousand. */
enum { MAX_CHAIN = 2048 };

static size_t base_count(struct value object)
{
    size_t count = 0;
    array_each (member, type_members(object.error ? &unknown_type : object.type))
        count += member_is_base(member);
    return count;
}

/* This hides an empty base. */
void gnu_pair(struct view *view, struct value object)
{
    const struct view_child children[] = {{"first", .value = view_member(view, object, "first")},
                                          {"second", .value = view_member(view, object, "second")}};
    view_children(view, VIEW_FIELDS, children, COUNT_OF(children));
}

/* A _Tuple_impl derives from that of the later elements, if any, and then from a _Head_base. That
 * has the element as a member; or in older versions, if it is empty, as a base. */
static struct value head_of(struct view *view, struct value impl)
{
    const struct value head = view_base(view, impl, base_count(impl) - 1);
    return base_count(head) ? view_base(view, head, 0) : view_member(view, head, "_M_head_impl");
}

struct value gnu_first_in_tuple(struct view *view, struct value tuple)
{
    return head_of(view, view_base(view, tuple, 0));
}

void gnu_tuple(struct view *view, struct value object)
{
    ARRAY(struct view_child) children = {0};
    bool has_more = base_count(object);
    view_expect(view, has_more || strstr(object.type->name, "<>"));
    while (has_more && view_expect(view, children.count < MAX_CHAIN)) {
        object = view_base(view, object, 0);
        const struct view_child child = {
            arena_format(view->context->arena, "[%zu]", children.count + 1),
            .value = head_of(view, object)};
        array_push(&children, child);
        has_more = base_count(object) > 1;
    }
    view->heading = children.count ? "std::tuple containing" : "empty std::tuple";
    view_children(view, VIEW_FIELDS, children.items, children.count);
    array_deinit(&children);
}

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

void gnu_optional(struct view *view, struct value object)
{
    const struct type *type = view_type_argument(view, object.type, 0);
    const uint64_t is_engaged = view_number_at(view, object, "_M_payload._M_engaged");
    view_check(view, is_engaged <= 1, "it is neither empty nor full");
    view_heading(view, "std::optional<%s>%s", short_name(view, type),
                 is_engaged ? "" : " [no contained value]");
    if (is_engaged)
        hold(view, "[contained value]",
             value_part(view_member(view, object, "_M_payload._M_payload"), type, 0));
}

/* The alternatives are read from the nested unions, because gcc can leave a pack out of DWARF. */
void gnu_variant(struct view *view, struct value object)
{
    const struct value storage = view_member(view, object, "_M_u"),
                       tag = view_member(view, object, "_M_index");
    const uint64_t index = view_number(view, tag);
    const struct type *held = NULL;
    struct value rest = storage, first;
    AUTO_BUFFER names = {0};
    for (uint64_t i = 0;
         view_find(view, rest, "_M_first", &first) && view_expect(view, i < MAX_CHAIN); i++) {
        const struct type *type = view_type_argument(view, first.type, 0);
        buffer_format(&names, "%s%s", i ? ", " : "", short_name(view, type));
        held = i == index ? type : held;
        rest = view_member(view, rest, "_M_rest");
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

/* The class of "std::any::_Manager_internal<int>::_S_manage". NULL if a linker has folded it with
 * another type's, since the type is then in doubt. */
static const struct type *manager_class(struct view *view, const struct type *any, uint64_t address)
{
    struct program *program = view->context->program;
    struct module *module = process_module_at(&program->process, address);
    struct binary *binary = module ? module_binary(&program->process, module) : NULL;
    symbol_array symbols = {0};
    AUTO_BUFFER function = {0};
    AUTO_BUFFER full = {0};
    AUTO_BUFFER name = {0};
    if (binary)
        symbols_starting_at(binary_symbols(binary), address - module->bias, &symbols);
    bool is_sure = symbols.count;
    array_each (symbol, &symbols)
        is_sure &= strcmp(symbol->name, symbols.items[0].name) == 0;
    if (is_sure)
        demangle(symbols.items[0].name, NAME_IN_FULL, &function);
    array_deinit(&symbols);
    const char *text = buffer_text(&function), *end = strstr(text, "::_S_manage(");
    if (!end)
        return NULL;
    append_unabbreviated((struct span){function.data, (size_t)(end - text)}, &full);
    append_canonical(buffer_text(&full), &name);
    return type_find_class(program, any->source, buffer_text(&name));
}

void gnu_any(struct view *view, struct value object)
{
    const uint64_t function = view_number_at(view, object, "_M_manager");
    view->heading = function ? "std::any" : "std::any [no contained value]";
    if (!function)
        return;
    const struct type *manager = manager_class(view, object.type, function),
                      *type = view_type_argument(view, manager, 0);
    if (!manager || view_failed(view))
        return;
    if (!gnu_has_children(type))
        view_heading(view, "std::any containing %s", short_name(view, type));
    hold(view, "[contained value]",
         span_starts_with(span_of_string(manager->name), "std::any::_Manager_internal<")
             ? value_part(view_member(view, object, "_M_storage"), type, 0)
             : value_at(type, view_number_at(view, object, "_M_storage._M_ptr")));
}
