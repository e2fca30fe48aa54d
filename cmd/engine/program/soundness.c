#include "cmd/engine/program/soundness.h"

#include "cmd/engine/printers.h"

bool program_is_sound(const struct program *program)
{
    return !program_is_cancelled(program) && !program->target->has_missed &&
           !session_has_damaged_cache(program->session) &&
           program->damage_seen == program->session->damage_count;
}

bool program_will_ask_again(const struct program *program)
{
    return program->asking_depth && !program_is_sound(program);
}

static void forget(struct program *program)
{
    program->damage_seen = program->session->damage_count;
    program->was_cut_short = false;
    map_deinit(&program->types);
    program_restart(program, program->process.given);
}

void program_start_asking(struct program *program)
{
    if (!program->asking_depth++ && program->was_cut_short && !program_is_cancelled(program))
        forget(program);
}

static bool fetch_missed(struct program *program)
{
    if (!program->session_lock || !program->target->has_missed)
        return target_fetch_missed(program->target);
    pthread_mutex_unlock(program->session_lock);
    target_fetch_missed(program->target);
    pthread_mutex_lock(program->session_lock);
    return true;
}

bool program_must_ask_again(struct program *program)
{
    if (program->asking_depth == 1) {
        session_drop_damaged_caches(program->session);
        const bool is_unsound =
            program->damage_seen != program->session->damage_count || fetch_missed(program);
        if (program_is_cancelled(program)) {
            target_fetch_missed(program->target); /* so that it no longer puts reads off */
            program->was_cut_short = true;
        } else if (is_unsound) {
            forget(program);
            return true;
        }
    }
    program->asking_depth--;
    return false;
}
