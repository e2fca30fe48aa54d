#include "cmd/gdb/commands.h"
#include "cmd/gdb/code.h"
#include "cmd/gdb/context.h"
#include "cmd/gdb/display.h"
#include "cmd/gdb/extension.h"
#include "cmd/gdb/files.h"
#include "cmd/gdb/front_end.h"
#include "cmd/gdb/goroutines.h"
#include "cmd/gdb/inferior.h"
#include "cmd/gdb/process_info.h"
#include "cmd/gdb/python.h"
#include "cmd/gdb/script.h"
#include "cmd/gdb/setting.h"
#include "cmd/gdb/shell.h"
#include "cmd/gdb/source.h"
#include "cmd/gdb/stack.h"
#include "cmd/gdb/values.h"

static bool info_command(struct debugger *debugger, const char *arguments)
{
    return run_from_table(debugger, info_commands, "info ", arguments);
}

bool live_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    if (debugger->program && !debugger->inferior && target_is_running(debugger_target(debugger)))
        return debugger_error(debugger, "fastbt only reads a process; \"detach\" lets it go on.");
    return debugger_error(debugger, "fastbt does not step or change a process.");
}

static bool ignored_command(struct debugger *debugger, const char *arguments)
{
    (void)debugger;
    (void)arguments;
    return true;
}

static bool info_breakpoints_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    debugger_print(debugger, "No breakpoints or watchpoints.");
    return true;
}

static bool info_vector_command(struct debugger *debugger, const char *arguments)
{
    (void)arguments;
    return info_registers_command(debugger, "vector");
}

const struct command gdb_commands[] = {
    /* Stacks, frames and source. */
    {"ba|cktrace bt whe|re", backtrace_command, .help = "Print the stack: [full] [N | -N]."},
    {"py-bt", py_bt_command, .help = "Print Python's frames, from the selected frame outwards.",
     .needs = GIVES_MEMORY},
    {"py-up", py_up_command, .help = "Select the Python frame that called this one.",
     .needs = GIVES_MEMORY},
    {"py-down", py_down_command, .help = "Select the Python frame that this one called.",
     .needs = GIVES_MEMORY},
    {"py-locals", py_locals_command, .help = "Print the Python frame's variables.",
     .needs = GIVES_MEMORY},
    {"py-print", py_print_command, .help = "Print a Python variable: NAME.", .needs = GIVES_MEMORY},
    {"py-list", py_list_command, .help = "List the Python frame's source: [FIRST[,LAST]].",
     .needs = GIVES_MEMORY},
    {"fr|ame f", frame_command,
     "Select a frame: N | function NAME | address ADDRESS; or: frame apply all|N|level N... "
     "COMMAND.",
     .completion = COMPLETE_COMMAND},
    {"sel|ect-frame", select_frame_command, .help = "Select a frame without printing it."},
    {"up", up_command, .help = "Select the caller, or the frame N further out."},
    {"dow|n", down_command, .help = "Select the callee, or the frame N further in."},
    {"up-|silently", .run = up_silently_command},
    {"down-|silently", .run = down_silently_command},
    {"conte|xt", context_command,
     "Select the stack in a ucontext_t, jmp_buf, fiber or coroutine; alone, go back.",
     .repeat = REPEAT_NEVER},
    {"faa|s", faas_command, "Run a command in every frame, hiding errors.",
     .completion = COMPLETE_COMMAND},
    {"taa|s", taas_command, "Run a command in every thread, hiding errors.",
     .completion = COMPLETE_COMMAND},
    {"tfa|as", tfaas_command, "Run a command in every frame of every thread, hiding errors.",
     .completion = COMPLETE_COMMAND},
    {"li|st l", list_command, "Print source: [-] | [FILE:]LINE | FUNCTION | *ADDRESS | FIRST,LAST.",
     .repeat = REPEAT_NAME, .needs = GIVES_RECORDS},
    {"fo|rward-search sea|rch", forward_search_command,
     "Print the next line of source that matches: REGEXP.", .needs = GIVES_RECORDS},
    {"rev|erse-search", reverse_search_command, "The same backwards.", .needs = GIVES_RECORDS},
    {"gor|outine", goroutine_command, "Select a goroutine, or run a command in it: N [COMMAND].",
     .completion = COMPLETE_COMMAND, .needs = GIVES_REGISTERS},
    {"thr|ead t", thread_command,
     "Select thread N; or: thread find REGEXP; or: thread apply all|N... COMMAND.",
     .completion = COMPLETE_COMMAND},

    /* Values and types. */
    {"print p ins|pect", print_command, "Print a value: [-OPTION... --] [/FORMAT] EXPRESSION.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"ou|tput", output_command, "Print a value alone, without keeping it: [/FORMAT] EXPRESSION.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"cal|l", call_command, .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"printf", printf_command, "Print as C does: \"FORMAT\", EXPRESSION...",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"x", examine_command, "Print memory: [/COUNT LETTER SIZE] ADDRESS.", COMPLETE_EXPRESSION,
     .repeat = REPEAT_NAME, .needs = GIVES_VALUES},
    {"disp|lay", display_command, "Print a value at each stop: [/FORMAT] [EXPRESSION].",
     COMPLETE_EXPRESSION, .repeat = REPEAT_NEVER, .needs = GIVES_VALUES},
    {"undisp|lay", undisplay_command, "Forget displays: [N M-K...].", .repeat = REPEAT_NEVER},
    {"find", find_command, "Search memory: [/SIZE COUNT] START, END | +LENGTH, VALUE...",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"du|mp", dump_command, "Save bytes: memory FILE START END | value FILE EXPRESSION.",
     .repeat = REPEAT_NEVER, .needs = GIVES_VALUES},
    {"appe|nd", append_command, "As dump, at the end of the file.", .repeat = REPEAT_NEVER,
     .needs = GIVES_VALUES},
    {"disa|ble dis", disable_command,
     "Stop using printers: pretty-printer [OWNER [NAME[;PART]]] | type-printer NAME.",
     .repeat = REPEAT_NEVER},
    {"ena|ble en", enable_command,
     "Use printers again: pretty-printer [OWNER [NAME[;PART]]] | type-printer NAME.",
     .repeat = REPEAT_NEVER},
    {"mac|ro", macro_command,
     .help = "Use C's macros: expand TEXT | define NAME[(A,B)] BODY | undef NAME | list."},
    {"dem|angle", demangle_command,
     .help = "Print the name that a symbol of C++ or Rust stands for."},
    {"pt|ype", ptype_command, "Print a type with its members: [/orxdmMtT] TYPE | EXPRESSION.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_RECORDS},
    {"wha|tis", whatis_command, "Name the type of an expression.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_RECORDS},

    /* Machine code. */
    {"disas|semble", disassemble_command,
     "Print a function's code: [/rs] [ADDRESS | START,END | START,+LENGTH].", COMPLETE_EXPRESSION,
     .repeat = REPEAT_NEVER, .needs = GIVES_MEMORY},

    /* Running the program. */
    {"ru|n r", run_program_command, "Run the program until a signal stops it: [ARGUMENT...].",
     COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"cont|inue c fg", continue_command, .help = "Let the program that was run go on."},
    {"ha|ndle", handle_command, "Say what signals do: SIGNAL... [no]stop [no]print [no]pass.",
     .repeat = REPEAT_NEVER},
    {"k|ill", kill_command, "End the program that was run.", .repeat = REPEAT_NEVER},
    {"gen|erate-core-file gcore", gcore_command, "Save a core of the process: [FILE].",
     COMPLETE_FILE, .repeat = REPEAT_NEVER},

    /* The interpreter. */
    {"inf|o i", info_command, .help = "Describe the program; see \"help info\"."},
    {"set", set_command, "Change a setting; \"show\" lists them.", COMPLETE_SETTING,
     .repeat = REPEAT_NEVER},
    {"sho|w", show_command, "Print a setting, or all of them.", .completion = COMPLETE_SETTING},
    {"wit|h w", with_command, "Change a setting for one command: SETTING [VALUE] -- COMMAND.",
     .completion = COMPLETE_SETTING},
    {"uns|et", unset_command, "Forget a setting: substitute-path [FROM] | environment [NAME].",
     .repeat = REPEAT_NEVER},
    {"fil|e exec-f|ile sy|mbol-file", file_command, "Use FILE as the executable.", COMPLETE_FILE,
     .repeat = REPEAT_NEVER},
    {"cor|e-file", core_file_command, "Read the core FILE.", COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"at|tach", attach_command, "Stop the process PID, and read it.", .repeat = REPEAT_NEVER},
    {"det|ach", detach_command, "Let the process go on.", .repeat = REPEAT_NEVER},
    {"tar|get", target_command, .repeat = REPEAT_NEVER},
    {"dir|ectory", directory_command, "Look for source in DIR too.", COMPLETE_FILE,
     .repeat = REPEAT_NEVER},
    {"cd", cd_command, "Change the working directory.", COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"pw|d", pwd_command, .help = "Print the working directory."},
    {"so|urce", source_command, "Run the commands in FILE.", COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"define", define_command,
     "Make a command of the lines up to \"end\"; they may use $arg0 and $argc.",
     .repeat = REPEAT_NEVER},
    {"doc|ument", document_command, "Give a defined command the help in the lines up to \"end\".",
     COMPLETE_COMMAND, .repeat = REPEAT_NEVER},
    {"al|ias", alias_command, "Name a command and its first arguments: NAME = COMMAND.",
     .repeat = REPEAT_NEVER},
    {"ev|al", eval_command, "Run what printf would print: \"FORMAT\", EXPRESSION...",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"ini|t-if-undefined", init_if_undefined_command,
     .help = "Set a variable that is void: $NAME = EXPRESSION."},
    {"if", if_command, "Run the lines up to \"else\" or \"end\" if the expression is not 0.",
     COMPLETE_EXPRESSION, .repeat = REPEAT_NEVER},
    {"while", while_command, "Repeat the lines up to \"end\" while the expression is not 0.",
     COMPLETE_EXPRESSION, .repeat = REPEAT_NEVER},
    {"loop_break", .run = loop_break_command},
    {"loop_continue", .run = loop_continue_command},
    {"end", .run = end_command},
    {"he|lp h", help_command, "List the commands, or describe one.",
     .completion = COMPLETE_COMMAND},
    {"compl|ete", complete_command, "List the ways to complete a line.", .repeat = REPEAT_NEVER},
    {"python py", python_command, "Run a line of Python, or the lines up to \"end\".",
     .repeat = REPEAT_NEVER},
    {"python-interactive pi", python_interactive_command,
     "Print the value of a line of Python, or with none read such lines.", .repeat = REPEAT_NEVER},
    {"new-|ui", new_ui_command, "Serve GDB/MI on another terminal too: mi TTY.",
     .repeat = REPEAT_NEVER},
    {"guile gu", guile_command, .repeat = REPEAT_NEVER},
    {"comm|ands", breakpoint_commands_command, .repeat = REPEAT_NEVER},
    {"she|ll !", shell_command, "Run a shell command, or with none a shell. Also: !COMMAND.",
     COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"pip|e |", pipe_command, "Filter output: [COMMAND] | SHELL_COMMAND; -d WORD replaces the |.",
     .completion = COMPLETE_COMMAND},
    {"mak|e", make_command, .repeat = REPEAT_NEVER},
    {"br|eak b tb|reak hb|reak thb|reak rb|reak wa|tch rw|atch aw|atch cat|ch tc|atch dp|rintf",
     .run = break_command},
    {"del|ete d", .run = delete_command},
    {"start starti", .run = start_command},
    {"next n nexti ni step s stepi si fin|ish unt|il u adv|ance j|ump sig|nal ret|urn "
     "cond|ition rec|ord checkpoint restore",
     .run = live_command},
    {"add-auto-load-sa|fe-path", add_safe_path_command, "Let scripts in a folder be run unasked.",
     COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"add-auto-load-sc|ripts-directory", add_scripts_directory_command,
     "Look for programs' scripts in one more folder.", COMPLETE_FILE, .repeat = REPEAT_NEVER},
    {"sha|redlibrary dont-repeat", .run = ignored_command},
    {"ec|ho", echo_command, .help = "Print text, with C's escapes."},
    {"qui|t q qu exi|t", quit_command, .help = "Leave, with an exit status if one is given."},
    {0},
};

const struct command info_commands[] = {
    /* Stacks, frames and source. */
    {"st|ack s", backtrace_command, .help = "Print the stack."},
    {"com|mon", info_common_command,
     .help = "Print the variables of the frame's Fortran common blocks: [NAME].",
     .needs = GIVES_VALUES},
    {"ar|gs", info_args_command, .help = "Print the frame's arguments: [-q] [-t TYPE] [REGEXP].",
     .needs = GIVES_VALUES},
    {"lo|cals", info_locals_command,
     .help = "Print the frame's local variables: [-q] [-t TYPE] [REGEXP].", .needs = GIVES_VALUES},
    {"fr|ame f", info_frame_command, .help = "Describe a frame's place on the stack.",
     .needs = GIVES_REGISTERS},
    {"li|ne", info_line_command, .help = "Print the addresses of a line's code.",
     .needs = GIVES_RECORDS},
    {"so|urce", info_source_command, .help = "Describe the current source file.",
     .needs = GIVES_RECORDS},
    {"sc|ope", info_scope_command, .help = "Say where the variables of a function or a line lie.",
     .needs = GIVES_RECORDS},
    {"sources", info_sources_command,
     .help = "List the source files: [-dirname | -basename] [REGEXP].", .needs = GIVES_RECORDS},
    {"vt|bl", info_vtbl_command, .help = "Print the virtual tables of a C++ object.",
     .needs = GIVES_VALUES},
    {"macro", info_macro_command, .help = "Print a macro's definition: [-a] NAME.",
     .needs = GIVES_RECORDS},
    {"macros", info_macros_command, .help = "Print the macros that a line sees: [PLACE].",
     .needs = GIVES_RECORDS},
    {"go|routines", info_goroutines_command, .help = "List a Go program's goroutines: [-all].",
     .needs = GIVES_REGISTERS},
    {"th|reads", info_threads_command, .help = "List the threads: [N M-K...]."},

    /* The process and its files. */
    {"cr|ash", info_crash_command, .help = "Say why the program crashed, and where."},
    {"aux|v", info_auxv_command, .help = "Print the auxiliary vector.", .needs = GIVES_MEMORY},
    {"fi|les tar|get", info_files_command,
     .help = "List the core's segments and the files' sections."},
    {"proc", info_proc_command,
     .help = "Print the command line, or with \"mappings\" the mapped files."},
    {"prog|ram", info_program_command, .help = "Say whether the program is running."},
    {"sig|nals ha|ndle", info_signals_command,
     .help = "Say what signals do to a program that is run: [SIGNAL]."},
    {"ad|dress", info_address_command, .help = "Say where a variable or a function is.",
     .needs = GIVES_RECORDS},
    {"sy|mbol", info_symbol_command, "Name the symbol at an address.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_RECORDS},
    {"he|ap", info_heap_command, "Say what is at an address: a block of the heap, or other memory.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"ref|s", info_refs_command, "List what points into the block at an address.",
     .completion = COMPLETE_EXPRESSION, .needs = GIVES_VALUES},
    {"fu|nctions", info_functions_command,
     .help = "List the functions: [-q] [-n] [-t TYPE] [REGEXP].", .needs = GIVES_RECORDS},
    {"va|riables", info_variables_command,
     .help = "List the global and static variables: [-q] [-n] [-t TYPE] [REGEXP].",
     .needs = GIVES_RECORDS},
    {"modules", info_modules_command, .help = "List Fortran's modules: [-q] [REGEXP].",
     .needs = GIVES_RECORDS},
    {"module", info_module_command,
     .help = "List their functions or variables: [-q] [-m MODULE] [-t TYPE] [REGEXP].",
     .needs = GIVES_RECORDS},
    {"ty|pes", info_types_command, .help = "List the types: [-q] [REGEXP].",
     .needs = GIVES_RECORDS},
    {"in|feriors", info_inferiors_command, .help = "Print the process's id and its executable."},
    {"di|splay", info_display_command, .help = "List the displays."},
    {"b|reakpoints wat|chpoints", .run = info_breakpoints_command},
    {"pre|tty-printer", info_printers_command,
     .help = "List the printers of values: [OWNER [NAME[;PART]]]."},
    {"type-|printers", info_type_printers_command, .help = "List the scripts' printers of types."},
    {"auto|-load", info_auto_load_command,
     .help = "List the scripts that come with the program: [python-scripts [REGEXP]]."},
    {"sh|aredlibrary dll", info_libraries_command, .help = "List the shared libraries."},

    /* Machine code. */
    {"al|l-registers", info_all_registers_command,
     .help = "Print the general, floating-point and vector registers.", .needs = GIVES_REGISTERS},
    {"fl|oat", info_float_command, .help = "Describe the floating-point unit.",
     .needs = GIVES_REGISTERS},
    {"ve|ctor", info_vector_command, .help = "Print the vector registers.",
     .needs = GIVES_REGISTERS},
    {"r|egisters", info_registers_command, .help = "Print the general registers, or those named.",
     .needs = GIVES_REGISTERS},
    {0},
};
