/* Exit statuses, the same for every subcommand. */
#pragma once

enum status {
    STATUS_CLEAN = 0,
    STATUS_NO_ANSWER = 1,
    STATUS_USAGE = 2,
    STATUS_NOT_CLEAN = 3,
};
