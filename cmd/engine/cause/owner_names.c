/* What owners and their evidence are called. A name that JSON has had can never change. */
#include "cmd/engine/owner.h"

const char *const owner_names[OWNER_COUNT] = {
    [OWNER_PROGRAM] = "program", [OWNER_DEPENDENCY] = "dependency", [OWNER_RUNTIME] = "runtime"};

const struct evidence_description owner_evidence[EVIDENCE_COUNT] = {
    [EVIDENCE_RULE] = {"rule", .reason = "a rule names it"},
    [EVIDENCE_EXECUTABLE] = {"executable", .reason = "it is in the executable"},
    [EVIDENCE_NOT_INSTALLED] = {"not-installed", .reason = "its library is not an installed one"},
    [EVIDENCE_SAME_PACKAGE] = {"same-package",
                               .reason = "its library was installed with the executable"},
    [EVIDENCE_SAME_TREE] = {"same-tree", .reason = "its source is in the tree of main's"},
    [EVIDENCE_EXTENSION] = {"extension",
                            .reason = "it is in an extension that the executable hosts"},
    [EVIDENCE_INSTALLED_EXTENSION] = {"installed-extension",
                                      .reason =
                                          "it is in an installed extension of the interpreter",
                                      .is_weak = true},
    [EVIDENCE_MAIN_MODULE] = {"main-module", .reason = "its package is in the main module"},
    [EVIDENCE_GENERATED] = {"generated", .reason = "the process generated its code"},
    [EVIDENCE_NO_SOURCE] = {"no-source",
                            .reason = "it is in the executable, but unlike main has no source",
                            .is_weak = true},
    [EVIDENCE_SYSTEM_LIBRARY] = {"system-library", .reason = "it is in a library of the system"},
    [EVIDENCE_OTHER_PREFIX] = {"other-prefix",
                               .reason = "it was installed apart from the executable",
                               .is_weak = true},
    [EVIDENCE_INSTALLED_HEADER] = {"installed-header",
                                   .reason = "its source is an installed header"},
    [EVIDENCE_VENDORED] = {"vendored", .reason = "it is in a folder for others' code"},
    [EVIDENCE_PACKAGE_MANAGER] = {"package-manager", .reason = "a package manager fetched it"},
    [EVIDENCE_STANDARD_LIBRARY] = {"standard-library",
                                   .reason = "it is in the language's standard library"},
    [EVIDENCE_OTHER_MODULE] = {"other-module", .reason = "its package is in a module of others"},
    [EVIDENCE_HOST] = {"host",
                       .reason = "it is of the program that hosts an extension on this stack"},
    [EVIDENCE_ARCHIVE] = {"archive",
                          .reason = "it has no source, and looks like an installed archive",
                          .is_weak = true},
    [EVIDENCE_NO_CODE] = {"no-code", .reason = "it is in no file's code, and has no name"},
    [EVIDENCE_LANGUAGE] = {"language", .reason = "it is in the language's runtime"},
    [EVIDENCE_LINKED_RUNTIME] = {"linked-runtime",
                                 .reason = "it is in a runtime that was linked in"},
};
