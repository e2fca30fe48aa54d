/* What differs between processors, as one constant table for each.
 *
 * Registers go by their DWARF numbers (regno), which each psABI assigns. The pc has a slot too: the
 * return-address column on x86, and the number after sp on AArch64. */
#pragma once

#include "core/base/array.h"
#include "core/base/cursor.h"

enum {
    MAX_REGISTERS = 33,
    RED_ZONE =
        128, /* what a function may use below sp, in the x86-64 psABI; the others have none */
    /* glibc's struct pthread lies this near the thread pointer: after it on x86, and before it on
     * ARM. */
    THREAD_DESCRIPTOR_REACH = 2560,
};

struct registers {
    uint64_t value[MAX_REGISTERS];
    uint64_t known; /* bit N: value[N] is the register's value in this frame */
    /* Bit N: the register is caller-saved, and value[N] is the callee's value. That is this frame's
     * value too only if the debug information says that the call preserves the register. */
    uint64_t inherited;
    uint64_t assumed;        /* bit N: value[N] is a guess, used for unwinding but never shown */
    uint8_t vector_granules; /* the length of a scalable vector, in 64-bit units; 0 if unknown */
    uint64_t thread_pointer; /* 0 if unknown */
};

/* One word of a thread's register note. */
struct register_slot {
    const char *name;
    int8_t number; /* its DWARF number, or -1 */
    enum {
        SLOT_INTEGER,
        SLOT_DATA_POINTER,
        SLOT_CODE_POINTER,
        SLOT_FLAGS,
        SLOT_SEGMENT
    } kind; /* as in gdb */
};

struct foreign_layout;
struct prologue;

/* A way in which the kernel's signal frame is recognised, and where it keeps the registers. */
struct signal_frame {
    struct span trampoline;  /* the code that a handler returns to */
    uint16_t context_offset; /* from sp in the trampoline to the first saved register */
    int16_t info_offset;     /* from that sp to the siginfo; -1 if the frame has none */
    uint16_t magic_offset;   /* from that sp to a constant that every such frame has */
    uint32_t magic;          /* 0 if there is none */
};

/* Where a signal context records the trap and the signal mask to restore, in words from its first
 * register. */
struct trap_words {
    int8_t address, number, error, flags, mask;
};

/* What the processor reported. */
struct trap {
    enum {
        TRAP_NONE,
        TRAP_OTHER,
        TRAP_PAGE_FAULT,
        TRAP_DIVISION,
        TRAP_OPCODE,
        TRAP_PROTECTION,
        TRAP_SIGNAL /* one that always gives `signal` and `code` */
    } kind;
    uint64_t address;
    uint32_t access; /* of a page fault: PF_R, PF_W or PF_X */
    int32_t signal, code;
};

/* A decoded instruction that may explain a fault: a division, an indirect jump, a trap, or an
 * access to an address that the processor cannot have. */
struct suspect {
    enum {
        SUSPECT_NONE,
        SUSPECT_DIVISION,
        SUSPECT_JUMP,
        SUSPECT_TRAP,
        SUSPECT_CHECK,
        SUSPECT_WILD
    } kind;
    uint64_t operand;  /* the divisor, the target, or the number of a sanitizer's check */
    bool is_in_memory; /* then `operand` is its address */
    uint8_t size;
};

/* Where thread-local storage is, by "ELF Handling For Thread-Local Storage". */
struct tls_layout {
    uint8_t dtv_word;      /* which word of the thread control block points at the dtv */
    int8_t musl_dtv_word;  /* the same in musl */
    bool points_at_itself; /* the block's first word is its own address, the pthread_t */
};

/* What an instruction does with memory at a constant distance from sp. */
struct stack_access {
    enum access_kind { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_ADDRESS } kind;
    int64_t offset;
    uint8_t gap;          /* from there to the second of a pair; else 0 */
    bool keeps_arguments; /* it writes no register, or only the frame pointer */
};

/* How Go's runtime uses the processor, by its asm_*.s. Words count from sp during a call. */
struct go_abi {
    uint8_t g;                          /* the register that may hold the goroutine */
    bool saves_frame_pointer;           /* just below the return address */
    uint8_t cgo_g_word, cgo_depth_word; /* of asmcgocall */
    uint8_t callback_link_word;         /* where cgocallback keeps its predecessor's sp */
    struct {
        uint8_t regno, word;
    } crosscall_saved[12]; /* where crosscall2 keeps C's registers; ends at word 0 */
    /* Of the code's first instruction, as far as Go's compiler emits it. Optional. */
    struct stack_access (*read_access)(struct span code);
};

/* How run_getter reads the process. */
struct getter_host {
    void *context;
    uint64_t (*read_word)(void *context, uint64_t address);
    bool (*is_c_str)(void *context, uint64_t function);
};

enum long_double_format {
    LONG_DOUBLE_X87,    /* 10 bytes, padded to whole words */
    LONG_DOUBLE_QUAD,   /* IEEE's 16 bytes */
    LONG_DOUBLE_DOUBLE, /* no longer than a double */
};

enum { LONGEST_GETTER = 48, CPSR_THUMB = 1 << 5 };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the fields are grouped by subject. */
struct arch {
    const char *name;
    uint16_t machine;
    uint8_t word_size;
    uint8_t register_count;
    uint8_t pc, sp, frame_pointer;
    int8_t link_register; /* -1 where a call pushes the return address */
    uint64_t callee_saved;
    uint64_t code_address_mask;   /* clears what pointer authentication adds */
    uint64_t data_tag_mask;       /* the bits of a data address that the processor ignores */
    uint32_t signature_mask_note; /* the note that gives the exact mask; 0 if there is none */
    uint32_t signature_hwcap;     /* the bit of AT_HWCAP without which nothing is signed */
    bool is_big_endian;
    enum long_double_format long_double;
    uint8_t scalar_alignment; /* the most that one below 16 bytes has; 0 where it is the size */
    bool char_is_unsigned;    /* and wchar_t too, as in Arm's procedure call standards */
    /* A pointer to a virtual method has the low bit set in `adj`, not in `ptr` (Arm's C++ ABI). */
    bool marks_method_adjustment;
    bool has_bounds_in_siginfo; /* gdb shows the fields for Intel's MPX */
    uint8_t instruction_size;   /* 0 where it varies */
    bool has_arm_exceptions;    /* the EHABI, in place of .eh_frame and _Unwind_Exception */
    uint8_t status_register;
    /* 32-bit ARM's second instruction set, as a table of only what reads code; else NULL. An
     * address that is jumped to selects it by its low bit, and a running thread by CPSR_THUMB. */
    const struct arch *thumb;
    const struct foreign_layout *foreign; /* NULL unless only libdw can unwind it */
    struct tls_layout tls;
    struct go_abi go;

    const struct register_slot *slots;
    uint8_t slot_count;
    int8_t thread_pointer_slot; /* -1 where a note of its own holds it */
    uint8_t thread_pointer_offset;
    uint32_t thread_pointer_note;
    bool lacks_thread_pointer;     /* the kernel leaves that note out of its cores */
    const char *general_registers; /* their names, in the order of `info registers` */
    const char *const *flag_names; /* of the 32 bits of a SLOT_FLAGS; NULL for one without */

    /* Vector registers: the note that holds them, 16 bytes each. */
    uint32_t vector_note;
    uint16_t vector_offset;
    uint8_t first_vector, vector_count;
    const char *vector_name; /* before the number */
    uint16_t first_double;   /* if not 0, the registers have 4 bytes, and from this number on 8 */
    uint8_t vector_length_register; /* of scalable vectors; 0 without them */
    uint32_t vector_length_note;
    /* The type that adds the load address to an addend; 0 where addends are stored in place. */
    uint32_t relative_relocation;
    uint32_t extended_state_note; /* large; only the upper halves of ymm are read */

    const struct signal_frame *signal_frames;
    const int8_t *context_registers; /* the DWARF number of each saved word, or -1 */
    uint8_t signal_frame_count, context_word_count;
    struct trap_words trap_words;

    struct span system_call; /* its instruction */
    uint8_t system_call_arguments[4];
    uint8_t system_call_number; /* the register that passes it */
    uint8_t system_call_slot;   /* the slot that keeps it during the call */
    /* From the kernel's asm/unistd.h. The second futex call is the one with a 64-bit time. */
    uint16_t futex_calls[2], restart_call;
    uint8_t system_call_result;

    /* Of a PLT stub, and of one in a section whose sh_entsize says that it is short (.plt.got). */
    uint8_t plt_entry_size, short_plt_entry_size;

    /* Whether the code ends in a call; `target` is set to where a direct one goes, else to 0. */
    bool (*ends_in_call)(struct span code, uint64_t end_address, uint64_t *target);
    /* Whether the code around a return address is what starts a thread or a coroutine. */
    bool (*starts_stack)(struct span before, struct span after);
    /* The constant address that the last instruction of `code` makes, or 0. `code` runs straight
     * from `address`, and `last` is that instruction's offset. Optional. */
    uint64_t (*loaded_address)(struct span code, uint64_t last, uint64_t address);
    /* Applies the code's first instruction to `state`. */
    struct flow (*run_instruction)(struct span code, struct prologue *state);
    struct suspect (*read_suspect)(struct span code, uint64_t address, const uint64_t *registers);
    /* Decodes the trap words. NULL where the context has only the address. */
    struct trap (*decode_trap)(uint64_t address, uint64_t number, uint64_t error, uint64_t flags);
    /* In its place: the trap that a context, from its address word on, and the interrupted
     * instruction agree on. `code` is empty if it cannot be read. Optional. */
    struct trap (*infer_trap)(struct span context, struct span code, const uint64_t *registers);
    /* What a method that takes only `this` returns, if its code is simple; else 0. Optional. */
    uint64_t (*run_getter)(struct span code, uint64_t address, uint64_t object,
                           const struct getter_host *host);
    /* The offsets of the stub around an offset of a PLT. NULL where all have one size. */
    struct range (*plt_stub)(struct span plt, uint64_t offset);
    /* The GOT slot that a PLT stub jumps through, or 0. */
    uint64_t (*plt_slot)(struct span stub, uint64_t address, uint8_t word_size, uint64_t got);
    /* The bytes that lazy binding has pushed at an offset of .plt. */
    uint64_t (*plt_stack_size)(struct span plt, uint64_t offset, uint8_t word_size);
};

extern const struct arch arch_x86_64, arch_i386, arch_aarch64, arch_arm;

/* NULL for a machine that we do not know. Only arch_named knows the foreign ones. */
const struct arch *arch_find(uint16_t machine, uint8_t word_size);
const struct arch *arch_named(const char *name);

static inline bool calls_push_return_address(const struct arch *arch)
{
    return arch->link_register < 0;
}

static inline bool is_thumb_address(const struct arch *arch, uint64_t address)
{
    return arch->thumb && address & 1;
}

static inline uint64_t without_thumb_bit(const struct arch *arch, uint64_t address)
{
    return address - is_thumb_address(arch, address);
}

static inline const struct arch *instruction_set(const struct arch *arch, bool is_thumb)
{
    return is_thumb ? arch->thumb : arch;
}

static inline uint64_t without_tag(const struct arch *arch, uint64_t address)
{
    return address & ~arch->data_tag_mask;
}

static inline bool is_vector_length(const struct arch *arch, uint64_t regno)
{
    return regno && regno == arch->vector_length_register;
}

static inline uint64_t register_bit(uint64_t regno)
{
    return regno < MAX_REGISTERS ? UINT64_C(1) << regno : 0;
}

static inline bool register_is_known(const struct registers *registers, uint64_t regno)
{
    return registers->known & register_bit(regno);
}

static inline void register_set(struct registers *registers, unsigned regno, uint64_t value)
{
    registers->value[regno] = value;
    registers->known |= register_bit(regno);
    registers->assumed &= ~register_bit(regno);
    registers->inherited &= ~register_bit(regno);
}

/* Makes the pc of running code an address to jump to. */
static inline void add_thumb_bit(const struct arch *arch, struct registers *registers)
{
    if (arch->thumb && registers->value[arch->status_register] & CPSR_THUMB)
        registers->value[arch->pc] |= 1;
}

static inline void register_forget(struct registers *registers, unsigned regno)
{
    registers->known &= ~register_bit(regno);
    registers->inherited &= ~register_bit(regno);
}
