/* The settings of `set print`. */
#include "cmd/gdb/setting.h"

static bool set_frame_arguments(struct debugger *debugger, const char *value)
{
    enum { ALL, SCALARS, NONE, PRESENCE };
    static const char *const choices[] = {"all", "scalars", "none", "presence", NULL};
    uint8_t choice;
    if (!read_choice(debugger, value, choices, &choice))
        return false;
    debugger->settings->report.arguments = choice == ALL       ? ARGUMENTS_ALL
                                           : choice == SCALARS ? ARGUMENTS_SCALARS
                                                               : ARGUMENTS_NAMES;
    debugger->frame_style.shows_only_presence = choice == PRESENCE;
    return true;
}

static void get_frame_arguments(struct debugger *debugger, struct buffer *out)
{
    const enum argument_detail detail = debugger->settings->report.arguments;
    buffer_string(out, debugger->frame_style.shows_only_presence ? "presence"
                       : detail == ARGUMENTS_ALL                 ? "all"
                       : detail == ARGUMENTS_SCALARS             ? "scalars"
                                                                 : "none");
}

static const char *const entry_value_styles[] = {
    [ENTRY_DEFAULT] = "default",     [ENTRY_NO] = "no",
    [ENTRY_ONLY] = "only",           [ENTRY_PREFERRED] = "preferred",
    [ENTRY_IF_NEEDED] = "if-needed", [ENTRY_BOTH] = "both",
    [ENTRY_COMPACT] = "compact",     NULL};

static const char *const frame_infos[] = {[INFO_AUTO] = "auto",
                                          [INFO_SOURCE_LINE] = "source-line",
                                          [INFO_LOCATION] = "location",
                                          [INFO_SOURCE_AND_LOCATION] = "source-and-location",
                                          [INFO_LOCATION_AND_ADDRESS] = "location-and-address",
                                          [INFO_SHORT_LOCATION] = "short-location",
                                          NULL};

static const struct setting type_settings[] = {
    {"h|ex", SETTING_SWITCH, "Display of struct members offsets and sizes in hexadecimal is @",
     OWN(types.in_hex)},
    {"m|ethods", SETTING_SWITCH, "Printing of methods defined in a class is @",
     OWN(types.hides_methods), .is_inverted = true},
    {"n|ested-type-limit", SETTING_DEPTH, "The depth of nested types that are printed is @",
     OWN(types.nested_limit)},
    {"t|ypedefs", SETTING_SWITCH, "Printing of typedefs defined in a class is @",
     OWN(types.hides_typedefs), .is_inverted = true},
    {0},
};

const struct setting print_settings[] = {
    {"ad|dress", SETTING_SWITCH, "Printing of addresses is @.", OWN(print.hide_addresses),
     .is_inverted = true},
    {"array", SETTING_SWITCH, "Pretty formatting of arrays is @.", OWN(print.pretty_arrays)},
    {"array-|indexes", SETTING_SWITCH, "Printing of array indexes is @.", OWN(print.array_indexes)},
    {"el|ements", SETTING_LIMIT, "Limit on string chars or array elements to print is @.",
     OWN(print.elements)},
    {"en|try-values", SETTING_CHOICE, "Printing of function arguments at function entry is \"@\".",
     OWN(frame_style.entry_values), .choices = entry_value_styles},
    {"frame-a|rguments", SETTING_OTHER, "Printing of non-scalar frame arguments is \"@\".",
     .set = set_frame_arguments, .get = get_frame_arguments},
    {"max-d|epth", SETTING_DEPTH, "Maximum print depth is @.", OWN(print.max_depth)},
    {"as|m-demangle", SETTING_SWITCH, "Demangling of C++/ObjC names in disassembly listings is @.",
     OWN(print.demangles_code)},
    {"nu|ll-stop", SETTING_SWITCH, "Printing of char arrays to stop at first null char is @.",
     OWN(print.null_stop)},
    {"o|bject", SETTING_SWITCH, "Printing of object's derived type based on vtable info is @.",
     OWN(print.dynamic_types)},
    {"pr|etty", SETTING_SWITCH, "Pretty formatting of structures is @.", OWN(print.pretty)},
    {"raw-f|rame-arguments", SETTING_SWITCH, "Printing of frame arguments in raw form is @.",
     SHARED(report.raw_arguments)},
    {"raw-v|alues", SETTING_SWITCH, "Printing of values in raw form is @.", OWN(print.raw)},
    {"re|peats", SETTING_LIMIT, "Threshold for repeated print elements is @.", OWN(print.repeats)},
    {"st|atic-members", SETTING_SWITCH, "Printing of C++ static members is @.",
     OWN(print.hide_static_members), .is_inverted = true},
    {"symbol", SETTING_SWITCH, "Printing of symbols when printing pointers is @.",
     OWN(print.hide_symbols), .is_inverted = true},
    {"u|nion", SETTING_SWITCH, "Printing of unions interior to structures is @.",
     OWN(print.hide_unions), .is_inverted = true},
    {"thr|ead-events", SETTING_SWITCH, "Printing of thread events is @.",
     OWN(startup.hides_thread_events), .is_inverted = true},
    {"inf|erior-events", SETTING_SWITCH, "Printing of inferior events is @.",
     OWN(startup.hides_process_events), .is_inverted = true},
    {"d|emangle", SETTING_SWITCH,
     "Demangling of encoded C++/ObjC names when displaying symbols is @.",
     OWN(target_settings.keeps_mangled_names), .is_inverted = true},
    {"frame-i|nfo", SETTING_CHOICE, "Printing of frame information is \"@\".",
     OWN(frame_style.info), .choices = frame_infos},
    {"max-s|ymbolic-offset", SETTING_LIMIT,
     "The largest offset that will be printed in <symbol+1234> form is @.",
     OWN(print.labels.max_offset)},
    {"ni|bbles", SETTING_SWITCH, "Printing binary values in groups is @.", OWN(print.nibbles)},
    {"symbol-f|ilename", SETTING_SWITCH,
     "Printing of source filename and line number with <symbol> is @.",
     OWN(print.labels.shows_line)},
    {"ty|pe", SETTING_GROUP, .members = type_settings},
    /* None of these changes what gdb shows of a core in C, C++ or Rust. */
    {"symbol-l|oading fin|ish pas|cal_static-members mem|ory-tag-violations v|tbl "
     "se|venbit-strings",
     .kind = SETTING_IGNORED},
    {0},
};
