#include "cmd/engine/cause/constants.h"

#include <ctype.h>

#include "cmd/engine/value/locals.h"

void constants_deinit(struct constants *constants)
{
    array_deinit(&constants->strings);
}

bool is_identifier(const char *text)
{
    while (isalnum((unsigned char)*text) || *text == '_')
        text++;
    return !*text;
}

/* Tables and floating-point numbers lie among the strings, and have control characters. */
bool is_plain_text(const char *text)
{
    for (const char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at) && !isspace((unsigned char)*at))
            return false;
    return *text && mbstowcs(NULL, text, 0) != (size_t)-1;
}

static const char *string_constant_at(struct process *process, uint64_t address)
{
    const struct module *module = process_module_at(process, address);
    if (!module || !module->binary)
        return NULL;
    const struct section *section = elf_section_at(module->binary->elf, address - module->bias);
    if (!section || section->type != SHT_PROGBITS || (section->flags & (SHF_WRITE | SHF_EXECINSTR)))
        return NULL;
    const char *text = span_string(elf_bytes_at(module->binary->elf, address - module->bias), 0);
    return text && is_plain_text(text) ? text : NULL;
}

static bool is_source_name(const struct constants *constants, const char *text)
{
    static const char *const endings[] = {".c",  ".cc",  ".cpp", ".cxx", ".h",
                                          ".hh", ".hpp", ".inl", ".ic"};
    if (constants->caller->file &&
        strcmp(path_basename(text), path_basename(constants->caller->file)) == 0)
        return true;
    const char *ending = strrchr(text, '.');
    for (size_t i = 0; ending && !strchr(text, '%') && i < COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return strchr(text, '/') || !strchr(text, ' ');
    return false;
}

/* As from __FILE__ ":" STRINGIFY(__LINE__). */
static bool is_source_line(const struct constants *constants, const char *text)
{
    const char *colon = strrchr(text, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")])
        return false;
    AUTO_FREE char *file = string_format("%.*s", (int)(colon - text), text);
    return is_source_name(constants, file);
}

/* As from __func__ or __PRETTY_FUNCTION__. */
static bool is_function_name(const struct constants *constants, const char *text)
{
    /* A template's ends with its arguments: "[with T = int]", or clang's "[T = int]". */
    const char *arguments = strchr(text, ')') ? strstr(strchr(text, ')'), " [") : NULL;
    if (arguments && strstr(arguments, " = ") && text[strlen(text) - 1] == ']')
        return true;
    const char *name = constants->caller->function;
    if (!name)
        return false;
    const char *end = name + strcspn(name, "<(.[");
    for (const char *at = name; at < end; at++)
        if (*at == ':' || *at == ' ')
            name = at + 1;
    const size_t length = (size_t)(end - name);
    const char *found = length ? memmem(text, strlen(text), name, length) : NULL;
    if (!found)
        return false;
    return found == text ? !text[length] : found[length] == '(' && strchr(": *&", found[-1]);
}

void constants_add_string(struct constants *constants, const char *text)
{
    if (text && constants->all)
        array_push(constants->all, text);
    if (text && is_source_name(constants, text))
        constants->names_source = true;
    else if (text && is_function_name(constants, text))
        constants->names_function = true;
    else if (text)
        array_push(&constants->strings, text);
}

static bool is_left_out(const struct process *process, uint64_t address)
{
    const struct module *module = process_module_at(process, address);
    return module && module->binary && module->binary->elf->is_debug_only;
}

void constants_add(struct constants *constants, uint64_t address)
{
    enum { FIELDS = 4 };
    struct process *process = constants->process;
    const char *text = string_constant_at(process, address), *fields[FIELDS] = {0};
    constants_add_string(constants, text);
    constants->has_unread |= is_left_out(process, address);
    if (text || !process_module_at(process, address))
        return;
    bool has_source = false;
    for (uint64_t i = 0, word; i < FIELDS; i++) {
        if (process_read_word(process, address + i * process->arch->word_size, &word))
            fields[i] = string_constant_at(process, word);
        has_source |= fields[i] && is_source_name(constants, fields[i]);
        if (fields[i] && is_source_line(constants, fields[i])) {
            has_source |= i == 0;
            fields[i] = NULL;
        }
    }
    for (size_t i = 0; has_source && i < FIELDS; i++)
        constants_add_string(constants, fields[i]);
}

static void add_passed(struct constants *constants, const struct frame *caller)
{
    struct frame_context context = context_of(caller, NULL);
    for (struct cursor in = cursor_over(caller->info->call.arguments); cursor_left(&in);) {
        struct call_argument argument;
        unsigned __int128 value;
        call_next_argument(&in, &argument);
        if (context_compute(&context, argument.value, NULL, &value))
            constants_add(constants, (uint64_t)value);
    }
}

static bool is_pointer(const struct local *parameter)
{
    const enum type_kind kind = type_strip(parameter->type)->kind;
    return kind == TYPE_POINTER || kind == TYPE_REFERENCE;
}

bool frame_takes_pointer(const struct frame *frame)
{
    local_array parameters = {0};
    bool found = false;
    frame_parameters(frame, &parameters);
    array_each (parameter, &parameters)
        found |= is_pointer(parameter);
    array_deinit(&parameters);
    return found;
}

void constants_add_arguments(struct constants *constants, const struct frame *callee)
{
    if (callee->kind != FRAME_INLINE && callee[1].info->has_call)
        add_passed(constants, callee + 1);
    struct arena values = {0};
    struct frame_context context = context_of(callee, &values);
    local_array parameters = {0};
    frame_parameters(callee, &parameters);
    array_each (parameter, &parameters) {
        __int128 address;
        if (is_pointer(parameter) &&
            value_number(&context, value_located(&context, parameter->location, parameter->type),
                         &address))
            constants_add(constants, (uint64_t)address);
    }
    array_deinit(&parameters);
    arena_deinit(&values);
}

/* A bare word may be a log's domain, and "%s" says nothing. The order of loading plays no part. */
static size_t weight_of(const char *text)
{
    enum { NOT_A_BARE_WORD = 1 << 20 };
    if (text[strspn(text, "%s \n")] == 0)
        return 0;
    if (strstr(text, "heck failed: %s")) /* V8 passes every condition beside this format */
        return 1;
    return strlen(text) + (is_identifier(text) ? 0 : NOT_A_BARE_WORD);
}

const char *constants_message(const struct constants *constants)
{
    const char *best = "";
    array_each (text, &constants->strings)
        if ((compare_u64(weight_of(*text), weight_of(best)) ?: strcmp(*text, best)) > 0)
            best = *text;
    return weight_of(best) ? best : NULL;
}
