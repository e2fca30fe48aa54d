/* What ARM and Thumb instructions do to the stack, once they are decoded. */
#include "core/arch/arm_code.h"

/* One register at an offset from sp. */
static void arm_transfer(struct prologue *state, bool is_load, uint32_t regno, int64_t offset)
{
    const uint32_t place = (uint32_t)(state->stack_size - (uint64_t)offset);
    if (is_load && regno == state->frame_register && !state->stack_size_is_lost)
        state->frame_register = 0;
    if (state->stack_size_is_lost || (int32_t)place <= 0)
        return;
    if (!is_load && !state->saved_at[regno])
        state->saved_at[regno] = place;
    else if (is_load && state->saved_at[regno] == place)
        state->saved_at[regno] = 0;
}

bool arm_push(struct prologue *state, uint32_t list)
{
    if (list >> ARM_LR & 1 && state->saved_at[ARM_LR])
        return false;
    for (uint32_t regno = ARM_PC + 1; regno--;)
        if (list >> regno & 1) {
            state->stack_size += 4;
            arm_transfer(state, false, regno, 0);
        }
    return true;
}

void arm_pop(struct prologue *state, uint32_t list)
{
    for (uint32_t regno = 0; regno <= ARM_PC; regno++)
        if (list >> regno & 1) {
            if (regno == state->frame_register)
                state->frame_register = state->has_frame_pointer = false;
            arm_transfer(state, true, regno, 0);
            state->stack_size -= 4;
        }
}

void arm_overwrite(struct prologue *state, uint32_t target)
{
    if (target == ARM_SP) {
        state->stack_size_is_lost = true;
        state->has_frame_pointer = state->frame_register;
    } else if (target == state->frame_register) {
        state->frame_register = state->has_frame_pointer = false;
    }
}

/* r7 and r11 also serve as ordinary registers, so `has_frame_pointer` waits until sp is lost. */
void arm_add(struct prologue *state, uint32_t target, uint32_t source, int64_t added)
{
    const bool from_frame = source && source == state->frame_register;
    /* An APCS frame begins: mov ip, sp; push {fp, ip, lr, pc}; sub fp, ip, #4 */
    const bool from_entry = source == ARM_IP && target == ARM_FP && state->saved_at[ARM_PC];
    if (target == ARM_SP && source == ARM_SP) {
        state->stack_size -= (uint64_t)added;
    } else if (target == ARM_SP && from_frame) {
        state->stack_size = state->size_at_frame - (uint64_t)added;
        state->stack_size_is_lost = state->has_frame_pointer = false;
    } else if (from_frame && target == source) {
        state->size_at_frame -= (uint64_t)added;
    } else if ((target == THUMB_FP || target == ARM_FP) && (source == ARM_SP || from_entry) &&
               state->saved_at[target] && !state->frame_register && !state->stack_size_is_lost) {
        state->frame_register = (uint8_t)target;
        state->size_at_frame = (from_entry ? 0 : state->stack_size) - (uint64_t)added;
    } else {
        arm_overwrite(state, target);
    }
}

bool arm_run_multiple(uint32_t word, struct prologue *state, struct flow *flow)
{
    const uint32_t list = word & 0xffff, operation = word & 0x0fff0000;
    if (operation == 0x092d0000) { /* PUSH */
        flow->kind = arm_push(state, list) ? FLOW_ON : FLOW_STOP;
    } else if ((word & 0x0e500000) == 0x08100000) { /* LDM */
        if (operation == 0x08bd0000)
            arm_pop(state, list);
        else if (list >> ARM_SP & 1) /* leaves an APCS frame */
            *state = (struct prologue){0};
        flow->kind = list >> ARM_PC ? FLOW_STOP : FLOW_ON;
    } else if ((word & 0x0fbf0e00) == 0x0d2d0a00) { /* VPUSH */
        state->stack_size += 4 * (uint64_t)(word & 0xff);
    } else if ((word & 0x0fbf0e00) == 0x0cbd0a00) { /* VPOP */
        state->stack_size -= 4 * (uint64_t)(word & 0xff);
    } else {
        return false;
    }
    return true;
}

bool arm_run_access(struct arm_access access, struct prologue *state)
{
    const bool has_link = access.first == ARM_LR || access.second == ARM_LR;
    if (!access.is_load && access.writes_back && has_link && state->saved_at[ARM_LR])
        return false;
    const int64_t offset = access.is_indexed ? access.offset : 0;
    /* Later stores are of the function's own values. gcc's prologues may use a row of STRDs. */
    if (access.is_load || access.writes_back || !state->saved_at[ARM_LR]) {
        arm_transfer(state, access.is_load, access.first, offset);
        if (access.second >= 0)
            arm_transfer(state, access.is_load, (uint32_t)access.second, offset + 4);
    }
    if (access.writes_back)
        state->stack_size -= (uint64_t)access.offset;
    return !access.is_load || access.first != ARM_PC;
}
