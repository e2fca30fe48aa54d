/* Follows the few x86-64 instructions that compilers make of `return member;`, `return "text";` and
 * `return member.c_str();`, which is what most overrides of what() are. */
#include "cmd/report/cause/inquiry.h"

/* ZERO and RIP are only read; SLOT is where unoptimised code keeps `this`. */
enum holder { NOWHERE, RAX, RDI, SLOT, ZERO, RIP, HOLDER_COUNT };

/* Each computes `from` plus its operand, loads from there if it `loads`, and sets `to`. */
static const struct step {
    const char *code;
    uint8_t operand_size;
    enum holder to, from;
    bool loads;
} steps[] = {
    {"\xf3\x0f\x1e\xfa", 0, NOWHERE, ZERO, false}, /* endbr64 */
    {"\x55\x48\x89\xe5", 0, NOWHERE, ZERO, false}, /* push %rbp; mov %rsp,%rbp */
    {"\x48\x83\xec", 1, NOWHERE, ZERO, false},     /* sub $N,%rsp */
    {"\x48\x83\xc4", 1, NOWHERE, ZERO, false},     /* add $N,%rsp */
    {"\x5d", 0, NOWHERE, ZERO, false},             /* pop %rbp */
    {"\xc9", 0, NOWHERE, ZERO, false},             /* leave */
    {"\x48\x89\x7d\xf8", 0, SLOT, RDI, false},
    {"\x48\x8b\x45\xf8", 0, RAX, SLOT, false},
    {"\x48\x8b\x7d\xf8", 0, RDI, SLOT, false},
    {"\x48\x89\xc7", 0, RDI, RAX, false},
    {"\x48\x83\xc0", 1, RAX, RAX, false},
    {"\x48\x83\xc7", 1, RDI, RDI, false},
    {"\x48\x8d\x47", 1, RAX, RDI, false},
    {"\x48\x8d\x05", 4, RAX, RIP, false},
    {"\xb8", 4, RAX, ZERO, false},
    {"\x48\x8b\x40", 1, RAX, RAX, true},
    {"\x48\x8b\x47", 1, RAX, RDI, true},
    {"\x48\x8b\x87", 4, RAX, RDI, true},
    {"\xe8", 4, NOWHERE, RIP, false}, /* call */
};

enum { RETURN = 0xc3, CALL = 0xe8, LONGEST_GETTER = 48 };

static bool is_c_str(struct inquiry *inquiry, uint64_t function)
{
    AUTO_BUFFER name = {0};
    append_data_name(inquiry, function, &name);
    return span_starts_with(buffer_span(&name), "std::__cxx11::basic_string<char") &&
           strstr(buffer_text(&name), ">::c_str()");
}

static const struct step *step_at(struct span code)
{
    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++)
        if (span_starts_with(code, step->code))
            return step;
    return NULL;
}

uint64_t call_string_getter(struct inquiry *inquiry, uint64_t function, uint64_t object)
{
    uint8_t code[LONGEST_GETTER];
    uint64_t values[HOLDER_COUNT] = {[RDI] = object};
    if (inquiry->process->arch != &arch_x86_64 ||
        process_read(inquiry->process, function, code, sizeof code) != READ_OK)
        return 0;
    struct cursor in = cursor_over((struct span){code, sizeof code});
    for (const struct step *step; (step = step_at(cursor_rest(&in)));) {
        cursor_skip(&in, strlen(step->code));
        const uint64_t operand =
            (uint64_t)sign_extend(cursor_uint(&in, step->operand_size), step->operand_size);
        values[RIP] = function + (uint64_t)(in.at - code);
        const uint64_t value = values[step->from] + operand;
        values[step->to] = step->loads ? word_at(inquiry, value, 0) : value;
        if ((uint8_t)step->code[0] != CALL)
            continue;
        if (!is_c_str(inquiry, value))
            return 0;
        values[RAX] = word_at(inquiry, values[RDI], 0);
    }
    return cursor_u8(&in) == RETURN ? values[RAX] : 0;
}
