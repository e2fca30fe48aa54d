/* Files from the debuginfod servers in DEBUGINFOD_URLS, through libdebuginfod and its cache.
 *
 * The library is loaded on first use: linking it would slow every start several times over. */
#pragma once

#include "core/locate/binary.h"

enum download_kind { DOWNLOAD_EXECUTABLE, DOWNLOAD_DEBUG_FILE, DOWNLOAD_DWZ_FILE };

bool download_is_possible(const struct finder *finder);
/* Each file is asked for once, unless that was cancelled. NULL if it cannot be had, or is from
 * another build. */
struct elf_file *download(struct finder *finder, enum download_kind kind, struct span build_id);
void downloader_destroy(struct downloader *downloader);
