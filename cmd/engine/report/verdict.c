/* The reasons for doubt that every kind of answer shares. */
#include "cmd/engine/program/opened_target.h"
#include "cmd/engine/report/builder.h"

void judge_stack(struct verdict *verdict, enum stack_end end, bool has_guess)
{
    verdict_doubt_if(verdict, !stack_is_complete(end), DOUBT_STACK_CUT);
    verdict_doubt_if(verdict, has_guess, DOUBT_GUESSED_FRAME);
}

void judge_failed_thread(struct report *report)
{
    array_each (thread, &report->threads) {
        if (thread->number != report_failed_thread(report))
            continue;
        bool has_guess = false;
        array_each (frame, &thread->frames)
            has_guess |= frame->found_by == FOUND_BY_SCAN;
        judge_stack(&report->verdict, thread->end, has_guess);
    }
}

void judge_inputs(struct verdict *verdict, const struct program *program)
{
    verdict_doubt_if(verdict,
                     program->target->is_corrupt || program->opened->diag.has_doubt ||
                         program->session->diag.has_doubt,
                     DOUBT_DAMAGE);
}
