#include "core/arch/exec_code.h"

static void append_x86_64(const uint64_t arguments[3], struct buffer *out)
{
    static const uint16_t loads[] = {0xbf48, 0xbe48, 0xba48}; /* movabs to rdi, rsi and rdx */
    static const uint8_t calls[] = {
        0xb8, 59,  0, 0, 0, 0x0f, 0x05, /* mov $SYS_execve, %eax; syscall */
        0xbf, 126, 0, 0, 0,             /* mov $126, %edi */
        0xb8, 231, 0, 0, 0, 0x0f, 0x05, /* mov $SYS_exit_group, %eax; syscall */
    };
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        buffer_uint(out, loads[i], 2);
        buffer_uint(out, arguments[i], 8);
    }
    buffer_append(out, (struct span){calls, sizeof calls});
}

static void append_aarch64(const uint64_t arguments[3], struct buffer *out)
{
    static const uint32_t instructions[] = {
        0x58000100, 0x58000121, 0x58000142, /* ldr x0, x1 and x2 from after the code */
        0xd2801ba8, 0xd4000001,             /* mov x8, #SYS_execve; svc #0 */
        0xd2800fc0, 0xd2800bc8, 0xd4000001, /* mov x0, #126; mov x8, #SYS_exit_group; svc #0 */
    };
    for (size_t i = 0; i < COUNT_OF(instructions); i++)
        buffer_uint(out, instructions[i], 4);
    for (size_t i = 0; i < 3; i++)
        buffer_uint(out, arguments[i], 8);
}

bool append_exec_code(const struct arch *arch, const uint64_t arguments[3], struct buffer *out)
{
    if (arch == &arch_x86_64)
        append_x86_64(arguments, out);
    else if (arch == &arch_aarch64)
        append_aarch64(arguments, out);
    else
        return false;
    return true;
}
