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
        if (thread->frames_to_come) {
            const struct deep_stack *deep = report->program->stacks[thread->number - 1].deep;
            has_guess |= deep && deep->has_guess;
        }
        /* A stack that was not followed to its end, as nobody asked, is in no doubt. */
        const bool was_not_needed = thread->end == STACK_GOES_ON && !report->is_stored;
        judge_stack(&report->verdict, was_not_needed ? STACK_END_OUTERMOST : thread->end,
                    has_guess);
    }
}

void judge_inputs(struct verdict *verdict, const struct program *program)
{
    verdict_doubt_if(verdict, program->has_cut_text, DOUBT_ENDED_EARLY);
    verdict_doubt_if(verdict,
                     program->target->is_corrupt || program->opened->diag.has_doubt ||
                         program->session->diag.has_doubt,
                     DOUBT_DAMAGE);
}

struct verdict report_verdict(const struct report *report)
{
    struct verdict verdict = report->verdict;
    judge_inputs(&verdict, report->program);
    verdict_doubt_if(&verdict, report->program->target->later_reads, DOUBT_DAMAGE);
    return verdict;
}
