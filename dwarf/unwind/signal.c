#include "dwarf/unwind/signal.h"

#include "dwarf/unwind/plan.h"

const struct signal_frame *signal_frame_at(struct process *process, uint64_t pc)
{
    for (uint8_t i = 0; i < process->arch->signal_frame_count; i++) {
        const struct signal_frame *shape = &process->arch->signal_frames[i];
        uint8_t code[16];
        if (process_read(process, pc, code, shape->trampoline.size) == READ_OK &&
            span_equal((struct span){code, shape->trampoline.size}, shape->trampoline))
            return shape;
    }
    return NULL;
}

struct unwind_rules signal_frame_rules(struct unwinder *unwinder, const struct signal_frame *shape)
{
    const struct arch *arch = unwinder->process->arch;
    struct cfi_row row = {.cfa = {RULE_REGISTER, arch->sp, .offset = shape->context_offset},
                          .return_column = arch->pc};
    for (uint8_t i = 0; i < arch->context_word_count; i++)
        if (arch->context_registers[i] >= 0)
            row.registers[arch->context_registers[i]] =
                (struct rule){RULE_OFFSET, .offset = i * arch->word_size};
    if (arch->thumb)
        row.registers[arch->status_register] =
            (struct rule){RULE_OFFSET, .offset = arch->context_word_count * arch->word_size};
    return unwind_rules_of_row(unwinder, &row, FOUND_BY_SIGNAL_CONTEXT);
}

bool signal_frame_info(struct process *process, const struct signal_frame *shape, uint64_t frame,
                       struct signal_info *out)
{
    uint8_t bytes[32]; /* of siginfo_t: enough for si_signo, si_code and si_addr */
    return shape->info_offset >= 0 &&
           process_read(process, frame + (uint64_t)shape->info_offset, bytes, sizeof bytes) ==
               READ_OK &&
           signal_info_parse((struct span){bytes, sizeof bytes}, process->arch, out);
}

bool signal_frame_info_is_tidy(struct process *process, const struct signal_frame *shape,
                               uint64_t frame)
{
    enum { ERRNO_WORD = 1, USED_WORDS = 8 };
    uint32_t words[32];
    if (shape->info_offset < 0 ||
        process_read(process, frame + (uint64_t)shape->info_offset, words, sizeof words) != READ_OK)
        return false;
    uint32_t stray = words[ERRNO_WORD];
    for (size_t i = USED_WORDS; i < COUNT_OF(words); i++)
        stray |= words[i];
    return !stray;
}

static uint64_t context_word(struct process *process, uint64_t context, int8_t index)
{
    uint64_t word;
    return process_read_word(process, context + (uint64_t)(index * process->arch->word_size), &word)
               ? word
               : 0;
}

uint64_t signal_frame_mask(struct process *process, const struct signal_frame *shape,
                           uint64_t frame)
{
    return context_word(process, frame + shape->context_offset, process->arch->trap_words.mask);
}

bool signal_frame_has_magic(struct process *process, const struct signal_frame *shape,
                            uint64_t frame)
{
    uint32_t magic;
    return process_read(process, frame + shape->magic_offset, &magic, sizeof magic) == READ_OK &&
           magic == shape->magic;
}

static struct trap infer_trap(struct process *process, uint64_t context, const uint64_t *registers)
{
    enum { CONTEXT_BYTES = 1024 }; /* the records that describe a fault come early */
    const struct arch *arch = process->arch;
    AUTO_BUFFER bytes = {0};
    uint8_t code[4];
    target_read_prefix(process->target,
                       context + (uint64_t)(arch->trap_words.address * arch->word_size),
                       CONTEXT_BYTES, &bytes);
    const bool has_code = process_read(process, registers[arch->pc], code, sizeof code) == READ_OK;
    return arch->infer_trap(buffer_span(&bytes), (struct span){code, has_code ? sizeof code : 0},
                            registers);
}

struct trap signal_frame_trap(struct process *process, const struct signal_frame *shape,
                              uint64_t frame, const uint64_t *registers)
{
    const struct trap_words *words = &process->arch->trap_words;
    const uint64_t context = frame + shape->context_offset;
    if (process->arch->infer_trap)
        return infer_trap(process, context, registers);
    const uint64_t address = context_word(process, context, words->address);
    if (!process->arch->decode_trap)
        return (struct trap){TRAP_OTHER, .address = address};
    return process->arch->decode_trap(address, context_word(process, context, words->number),
                                      context_word(process, context, words->error),
                                      context_word(process, context, words->flags));
}
