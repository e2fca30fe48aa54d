/* A C++ function that is named with its parameters. Only its symbol has them in one text. */
#include "cmd/engine/lookup/scopes.h"
#include "core/base/brackets.h"
#include "core/elf/demangle.h"
#include "index/names/hints.h"

static bool has_parameters(struct span part)
{
    return name_identifier(part).size &&
           name_length_until((const char *)part.data, part.size, "(") < part.size;
}

/* People write std::ostream as well as what it stands for. */
static bool is_named(const struct name_query *query, const char *symbol)
{
    static const enum name_style styles[] = {NAME_AS_DEFINED, NAME_WITH_PARAMETERS};
    AUTO_FREE char *bare = string_format("%.*s", (int)strcspn(symbol, "@"), symbol);
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        AUTO_BUFFER text = {0};
        demangle(bare, styles[i], &text);
        const uint64_t own = name_key(buffer_text(&text));
        array_each (key, &query->keys)
            if (*key == own)
                return true;
    }
    return false;
}

struct name_match find_overload(const struct name_query *query)
{
    const struct span last = name_last_part(query->name);
    struct name_match match = {0};
    struct module *module;
    if (!(query->kinds & 1 << NAME_FUNCTION) || !has_parameters(last))
        return match;
    for (size_t i = 0; !match.module && (module = global_next_module(query, &i));) {
        struct binary *binary = module_binary(&query->program->process, module);
        keyed_symbol_array candidates = {0};
        if (binary)
            symbols_ending_in(binary, last, &candidates);
        array_each (each, &candidates) {
            const struct symbol symbol = symbols_get(binary_symbols(binary), each->number);
            if (!match.module && symbol.type == STT_FUNC && is_named(query, symbol.name))
                match = (struct name_match){module, .symbol = symbol};
        }
        array_deinit(&candidates);
    }
    return match;
}
