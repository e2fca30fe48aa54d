/* The program's main function, which gives the language and the source file to start with. */
#include "cmd/engine/query/question.h"
#include "cmd/engine/site.h"
#include "index/names/hints.h"

static bool record_of(struct program *program, uint64_t address, struct record *out)
{
    struct module *module;
    return program_record(program, address + program->process.executable->bias, &module, out) &&
           record_scope(out).origin;
}

static bool find_main(struct program *program, struct binary *binary, struct record *out)
{
    /* gfortran and Go have a `main` that only calls the program's own. */
    static const char *const names[] = {"MAIN__", "main.main", "main"};
    struct symbols *symbols = binary_symbols(binary);
    struct symbol symbol;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (symbols_named(symbols, names[i], &symbol) && record_of(program, symbol.address, out))
            return true;
    /* Rust's is in its crate. */
    keyed_symbol_array candidates = {0};
    bool is_found = false;
    symbols_ending_in(binary, span_of_string("main"), &candidates);
    for (size_t i = 0; !is_found && i < candidates.count; i++) {
        symbol = symbols_get(symbols, candidates.items[i].number);
        is_found = symbol.type == STT_FUNC && record_of(program, symbol.address, out) &&
                   (out->flags & (RECORD_IS_MAIN | RECORD_IS_HIDDEN_MAIN));
    }
    array_deinit(&candidates);
    return is_found;
}

bool program_find_main(struct program *program, uint64_t *address, uint16_t *language)
{
    struct record record;
    bool is_found;
    until_sound (program) {
        struct module *module = program->process.executable;
        struct binary *binary = module_binary(&program->process, module);
        is_found = binary && find_main(program, binary, &record);
    }
    if (is_found) {
        *address = record.entry + program->process.executable->bias;
        *language = record.language;
    }
    return is_found;
}
