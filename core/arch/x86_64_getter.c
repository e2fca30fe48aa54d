/* Follows the few x86-64 instructions that compilers make of `return member;`, `return "text";` and
 * `return member.c_str();`, which is what most overrides of what() are. */
#include "core/arch/x86_code.h"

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
    {"\x48\x89\x7d\xf8", 0, SLOT, RDI, false},     /* mov %rdi,-8(%rbp) */
    {"\x48\x8b\x45\xf8", 0, RAX, SLOT, false},     /* mov -8(%rbp),%rax */
    {"\x48\x8b\x7d\xf8", 0, RDI, SLOT, false},     /* mov -8(%rbp),%rdi */
    {"\x48\x89\xc7", 0, RDI, RAX, false},          /* mov %rax,%rdi */
    {"\x48\x83\xc0", 1, RAX, RAX, false},          /* add $N,%rax */
    {"\x48\x83\xc7", 1, RDI, RDI, false},          /* add $N,%rdi */
    {"\x48\x8d\x47", 1, RAX, RDI, false},          /* lea N(%rdi),%rax */
    {"\x48\x8d\x05", 4, RAX, RIP, false},          /* lea N(%rip),%rax */
    {"\xb8", 4, RAX, ZERO, false},                 /* mov $N,%eax */
    {"\x48\x8b\x40", 1, RAX, RAX, true},           /* mov N(%rax),%rax */
    {"\x48\x8b\x47", 1, RAX, RDI, true},           /* mov N(%rdi),%rax */
    {"\x48\x8b\x87", 4, RAX, RDI, true},           /* mov N(%rdi),%rax */
    {"\xe8", 4, NOWHERE, RIP, false},              /* call */
};

enum { RETURN = 0xc3, CALL = 0xe8 };

static const struct step *step_at(struct span code)
{
    for (const struct step *step = steps; step < steps + COUNT_OF(steps); step++)
        if (span_starts_with(code, step->code))
            return step;
    return NULL;
}

uint64_t x86_64_run_getter(struct span code, uint64_t address, uint64_t object,
                           const struct getter_host *host)
{
    uint64_t values[HOLDER_COUNT] = {[RDI] = object};
    struct cursor in = cursor_over(code);
    for (const struct step *step; (step = step_at(cursor_rest(&in)));) {
        cursor_skip(&in, strlen(step->code));
        const uint64_t operand =
            (uint64_t)sign_extend(cursor_uint(&in, step->operand_size), step->operand_size);
        values[RIP] = address + (uint64_t)(in.at - code.data);
        const uint64_t value = values[step->from] + operand;
        values[step->to] = step->loads ? host->read_word(host->context, value) : value;
        if ((uint8_t)step->code[0] != CALL)
            continue;
        if (!host->is_c_str(host->context, value))
            return 0;
        values[RAX] = host->read_word(host->context, values[RDI]);
    }
    return cursor_u8(&in) == RETURN ? values[RAX] : 0;
}
