/* The methods of Rust's standard library, as those of C++'s that do the same. */
#include "cmd/engine/expression/library.h"

enum { TEXT = IS_SIZED | IS_INDEXED | IS_CONTIGUOUS | IS_TEXT, MAP = IS_SIZED | HAS_KEYS | IS_MAP };

static const struct {
    const char *name;
    unsigned traits;
} types[] = {
    {"alloc::vec::Vec", IS_SIZED | IS_INDEXED | IS_CONTIGUOUS},
    {"alloc::collections::vec_deque::VecDeque", IS_SIZED | IS_INDEXED},
    {"alloc::collections::btree::map::BTreeMap", MAP},
    {"std::collections::hash::map::HashMap", MAP},
    {"alloc::collections::btree::set::BTreeSet", IS_SIZED | IS_SET},
    {"std::collections::hash::set::HashSet", IS_SIZED | IS_SET},
    {"alloc::string::String", TEXT},
    {"std::ffi::os_str::OsString", TEXT},
    {"&str", TEXT},
    {"&mut str", TEXT},
    {"alloc::rc::Rc", IS_HOLDER},
    {"alloc::sync::Arc", IS_HOLDER},
    {"core::cell::Cell", IS_HOLDER},
    {"core::cell::RefCell", IS_HOLDER},
    {"core::cell::Ref", IS_HOLDER},
    {"core::cell::RefMut", IS_HOLDER},
    {"core::num::nonzero::NonZero", IS_HOLDER},
};

static const struct {
    const char *rust, *cxx;
} methods[] = {
    {"len", "size"},          {"is_empty", "empty"},        {"as_ptr", "data"},
    {"contains", "contains"}, {"contains_key", "contains"},
};

unsigned rust_traits(const char *name)
{
    const struct span stem = {(const uint8_t *)name, strcspn(name, "<")};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (span_equal(stem, span_of_string(types[i].name)))
            return types[i].traits;
    return 0;
}

bool rust_held(const struct evaluator *evaluator, struct value holder, struct value *out)
{
    return rust_traits(type_strip(holder.type)->name ?: "") == IS_HOLDER &&
           call_library_method(evaluator, holder, "operator*", (struct values){0}, out);
}

/* A damaged holder can lead to itself. */
struct value rust_innermost(const struct evaluator *evaluator, struct value value)
{
    value = object_of(evaluator, value);
    for (int depth = 0; depth < MAX_TYPE_DEPTH && rust_held(evaluator, value, &value); depth++)
        value = object_of(evaluator, value);
    return value;
}

struct value rust_method(const struct evaluator *evaluator, struct value object, const char *name,
                         struct values arguments)
{
    struct value result;
    if (!arguments.count && (strcmp(name, "get") == 0 || strcmp(name, "borrow") == 0)) {
        /* It is the cell that is meant, not an Rc around it. */
        const char *type = type_strip(object.type)->name ?: "";
        if (starts_with(type, "alloc::") && rust_held(evaluator, object, &result))
            object = result;
        return rust_held(evaluator, object, &result) ? result
               : object.error                        ? object
                                                     : refuse_call(evaluator);
    }
    object = rust_innermost(evaluator, object);
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(name, methods[i].rust) == 0 &&
            call_library_method(evaluator, object, methods[i].cxx, arguments, &result))
            return result;
    const bool wants_length = strcmp(name, "len") == 0;
    if (object.error || arguments.count || (!wants_length && strcmp(name, "is_empty") != 0))
        return object.error ? object : refuse_call(evaluator);
    const struct value array = rust_as_array(evaluator, object);
    const uint64_t length = type_strip(array.type)->number;
    return array.error    ? refuse_call(evaluator)
           : wants_length ? make_word(evaluator, length, false)
                          : make_truth(evaluator, !length);
}
