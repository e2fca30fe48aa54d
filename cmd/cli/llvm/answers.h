/* How llvm-symbolizer writes its answers: in LLVM's style, in GNU's, or as JSON. */
#pragma once

#include "cmd/cli/llvm/names.h"
#include "cmd/cli/llvm/object.h"

enum request_kind { REQUEST_CODE, REQUEST_DATA, REQUEST_FRAME };

struct request {
    enum request_kind kind;
    const char *path;
    const char *symbol; /* in place of an address; `address` is then an offset from it */
    uint64_t address;
    struct object *object; /* NULL if `problem` says why not */
    const char *problem;
};

enum output_style { STYLE_LLVM, STYLE_GNU, STYLE_JSON };
enum function_naming { FUNCTIONS_NONE, FUNCTIONS_SHORT, FUNCTIONS_LINKAGE };
enum path_form { PATHS_FULL, PATHS_RELATIVE, PATHS_BASE };

struct answer_writer {
    enum output_style style;
    enum function_naming functions;
    enum path_form paths;
    bool has_addresses, has_inlines, demangles, is_pretty, is_verbose;
    struct llvm_names names;
    struct buffer out;
};

void write_code(struct answer_writer *writer, const struct request *request,
                const code_frame_array *frames);
void write_data(struct answer_writer *writer, const struct request *request,
                const struct data_answer *data);
void write_locals(struct answer_writer *writer, const struct request *request,
                  const local_array *locals);
/* Only JSON has a form for it; the other styles give an empty answer. */
void write_json_problem(struct answer_writer *writer, const struct request *request);
