/* A pile of crashes, sorted into bugs by signature. It keeps one sample of each bug, so its memory
 * follows the number of bugs and not of crashes. Any thread may add to it. */
#pragma once

#include "cmd/engine/report/report.h"

/* One crash. Strings other than the first three may be NULL. */
struct sighting {
    const char *signature, *kind, *cause;
    const char *place, *program, *core, *host;
    int64_t time; /* 0 if unknown */
};

struct bug {
    uint64_t count;
    int64_t first_seen;
    struct sighting sample; /* the latest */
    struct arena sample_memory;
    string_array programs;
};

struct unreadable {
    const char *path, *problem;
};

struct pile {
    ARRAY(struct bug) bugs;
    ARRAY(struct unreadable) unreadable;
    struct map numbers;  /* of the bugs, by signature */
    struct map programs; /* the pairs of bug and program that were seen */
    struct arena arena;
    pthread_mutex_t lock;
};

void pile_add(struct pile *pile, const struct sighting *sighting);
/* Also says so on standard error. */
void pile_add_unreadable(struct pile *pile, const char *path, const char *problem);
/* Most frequent first. Nothing can be added afterwards. */
void pile_sort(struct pile *pile);
void pile_deinit(struct pile *pile);

void pile_print_table(const struct pile *pile);
void pile_print_json(const struct pile *pile);
