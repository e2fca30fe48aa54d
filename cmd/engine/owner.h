/* Whose code a frame is: the program's own, a dependency's, or the runtime's.
 *
 * It is judged from paths and names, which a stored report has too, and the evidence is kept. */
#pragma once

#include <stdbool.h>

enum owner {
    OWNER_PROGRAM,
    OWNER_DEPENDENCY,
    OWNER_RUNTIME, /* only carries out failures: libc, libstdc++, a sanitizer, an allocator */
    OWNER_COUNT
};

enum owner_evidence {
    EVIDENCE_RULE, /* for any owner */

    /* For the program */
    EVIDENCE_EXECUTABLE,
    EVIDENCE_NOT_INSTALLED,
    EVIDENCE_SAME_PACKAGE,
    EVIDENCE_SAME_TREE,
    EVIDENCE_EXTENSION,
    EVIDENCE_INSTALLED_EXTENSION,
    EVIDENCE_MAIN_MODULE,
    EVIDENCE_GENERATED,
    EVIDENCE_NO_SOURCE,

    /* For a dependency */
    EVIDENCE_SYSTEM_LIBRARY,
    EVIDENCE_OTHER_PREFIX,
    EVIDENCE_INSTALLED_HEADER,
    EVIDENCE_VENDORED,
    EVIDENCE_PACKAGE_MANAGER,
    EVIDENCE_STANDARD_LIBRARY,
    EVIDENCE_OTHER_MODULE,
    EVIDENCE_HOST,
    EVIDENCE_ARCHIVE,

    /* For the runtime */
    EVIDENCE_NO_CODE,
    EVIDENCE_LANGUAGE,
    EVIDENCE_LINKED_RUNTIME,
    EVIDENCE_COUNT
};

struct ownership {
    enum owner owner;
    enum owner_evidence evidence;
};

struct evidence_description {
    const char *name;   /* as JSON has it */
    const char *reason; /* a clause about the frame, as in "it is in a system library" */
    bool is_weak;       /* code of another owner often looks the same */
};

/* As JSON has them. */
extern const char *const owner_names[OWNER_COUNT];
extern const struct evidence_description owner_evidence[EVIDENCE_COUNT];
