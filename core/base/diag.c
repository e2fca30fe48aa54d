#include "core/base/diag.h"

#include <time.h>

#include "core/base/buffer.h"

void diag_init(struct diag *diag)
{
    *diag = (struct diag){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void diag_clear(struct diag *diag)
{
    array_deinit(&diag->warnings);
    array_deinit(&diag->damage);
    map_deinit(&diag->seen);
    arena_deinit(&diag->arena);
}

void diag_deinit(struct diag *diag)
{
    diag_clear(diag);
    pthread_mutex_destroy(&diag->lock);
}

void diag_warn(struct diag *diag, const char *format, ...)
{
    AUTO_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);

    const uint64_t key = hash_bytes(buffer_span(&text));
    pthread_mutex_lock(&diag->lock);
    if (!map_get(&diag->seen, key).number) {
        map_put_number(&diag->seen, key, 1);
        array_push(&diag->warnings, arena_text(&diag->arena, buffer_span(&text)));
    }
    pthread_mutex_unlock(&diag->lock);
}

static void add_damage(struct diag *diag, struct damage damage)
{
    uint64_t kind = hash_bytes(span_of_string(damage.file));
    kind = hash_mix(kind, hash_bytes(span_of_string(damage.section)));
    kind = hash_mix(kind, hash_bytes(span_of_string(damage.problem)));
    const uint64_t place = hash_mix(hash_mix(kind, 1), damage.offset);
    if (map_get(&diag->seen, place).number)
        return;
    map_put_number(&diag->seen, place, 1);

    const uint64_t position = map_get(&diag->seen, kind).number;
    if (position) {
        diag->damage.items[position - 1].count += MAX(damage.count, 1);
        return;
    }
    damage.file = arena_string(&diag->arena, damage.file);
    damage.section = arena_string(&diag->arena, damage.section);
    damage.count = MAX(damage.count, 1);
    array_push(&diag->damage, damage);
    map_put_number(&diag->seen, kind, diag->damage.count);
}

void diag_damage(struct diag *diag, struct damage damage)
{
    pthread_mutex_lock(&diag->lock);
    add_damage(diag, damage);
    pthread_mutex_unlock(&diag->lock);
}

void diag_trace(const struct diag *diag, const char *format, ...)
{
    if (!diag->observer.trace)
        return;
    AUTO_BUFFER text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    diag->observer.trace(diag->observer.listener, buffer_text(&text));
}

void diag_progress(const struct diag *diag, const char *what, uint64_t done, uint64_t total)
{
    if (diag->observer.progress)
        diag->observer.progress(diag->observer.listener, what, done, total);
}

double clock_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void diag_phase(const struct diag *diag, const char *phase, double *since)
{
    const double now = clock_milliseconds();
    diag_trace(diag, "%s: %.2f ms", phase, now - *since);
    *since = now;
}

void diag_merge(struct diag *diag, const struct diag *other)
{
    array_each (damage, &other->damage)
        diag_damage(diag, *damage);
    array_each (warning, &other->warnings)
        diag_warn(diag, "%s", *warning);
    if (other->has_doubt)
        diag->has_doubt = true;
}
