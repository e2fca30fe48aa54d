/* What owners and their evidence are called. A name that JSON has had can never change. */
#include "cmd/engine/owner.h"

const char *const owner_names[OWNER_COUNT] = {
    [OWNER_PROGRAM] = "program", [OWNER_DEPENDENCY] = "dependency", [OWNER_RUNTIME] = "runtime"};

const struct evidence_description owner_evidence[EVIDENCE_COUNT] = {
    [EVIDENCE_RULE] = {"rule", "a rule names it"},
    [EVIDENCE_EXECUTABLE] = {"executable", "it is in the executable"},
    [EVIDENCE_NOT_INSTALLED] = {"not-installed", "its library is not an installed one"},
    [EVIDENCE_SAME_PACKAGE] = {"same-package", "its library was installed with the executable"},
    [EVIDENCE_SAME_TREE] = {"same-tree", "its source is in the tree of main's"},
    [EVIDENCE_EXTENSION] = {"extension", "it is in an extension that the executable hosts"},
    [EVIDENCE_INSTALLED_EXTENSION] = {"installed-extension",
                                      "it is in an installed extension of the interpreter",
                                      .is_weak = true},
    [EVIDENCE_MAIN_MODULE] = {"main-module", "its package is in the main module"},
    [EVIDENCE_GENERATED] = {"generated", "the process generated its code"},
    [EVIDENCE_NO_SOURCE] = {"no-source", "it is in the executable, but unlike main has no source",
                            .is_weak = true},
    [EVIDENCE_SYSTEM_LIBRARY] = {"system-library", "it is in a library of the system"},
    [EVIDENCE_OTHER_PREFIX] = {"other-prefix", "it was installed apart from the executable",
                               .is_weak = true},
    [EVIDENCE_INSTALLED_HEADER] = {"installed-header", "its source is an installed header"},
    [EVIDENCE_VENDORED] = {"vendored", "it is in a folder for others' code"},
    [EVIDENCE_PACKAGE_MANAGER] = {"package-manager", "a package manager fetched it"},
    [EVIDENCE_STANDARD_LIBRARY] = {"standard-library", "it is in the language's standard library"},
    [EVIDENCE_OTHER_MODULE] = {"other-module", "its package is in a module of others"},
    [EVIDENCE_HOST] = {"host", "it is of the program that hosts an extension on this stack"},
    [EVIDENCE_ARCHIVE] = {"archive", "it has no source, and a dependency called it",
                          .is_weak = true},
    [EVIDENCE_NO_CODE] = {"no-code", "it is in no file's code, and has no name"},
    [EVIDENCE_LANGUAGE] = {"language", "it is in the language's runtime"},
    [EVIDENCE_LINKED_RUNTIME] = {"linked-runtime", "it is in a runtime that was linked in"},
};
