/* What the libFuzzer targets share. They run in the folder that tests/fuzz/seeds has filled, where
 * `prog` and `core` are one sound crash. */
#pragma once

#include "cmd/cli/commands.h"
#include "cmd/cli/console.h"
#include "cmd/engine/program/soundness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One that reads no debug packages and downloads nothing. `cache` may be NULL. */
struct session *fuzz_start_session(const char *cache);
/* A path that reads as these bytes, until the next call. */
const char *fuzz_file(struct span bytes);
/* NULL if the bytes are no ELF file. */
struct binary *fuzz_binary(struct session *session, struct span bytes);
/* Builds and renders a core's report. `executable` may be NULL. */
void fuzz_report(struct session *session, const char *core, struct binary *executable,
                 bool with_locals);
