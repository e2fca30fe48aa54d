#include "cmd/engine/runtime/go/descriptor.h"

const struct language go_runtime = {.forget = go_forget,
                                    .step = go_step,
                                    .describe = go_describe,
                                    .is_runtime_frame = go_is_runtime_frame,
                                    .find_owner = go_find_owner,
                                    .append_stable_name = go_append_stable_name,
                                    .check_location = go_check_location,
                                    .value_on_entry = go_value_on_entry,
                                    .find_dynamic_type = go_find_dynamic_type,
                                    .goroutines = go_goroutines,
                                    .goroutine_state = go_goroutine_state,
                                    .find_failure = go_find_failure,
                                    .recognise = go_recognise};
