/* Which printer a Rust type has. */
#include "cmd/engine/view/rust/rust.h"

static const struct printer printers[] = {
    {"&str", rust_str},
    {"&mut str", rust_str},
    {"&std::path::Path", rust_str},
    {"&std::ffi::os_str::OsStr", rust_str},
    {"alloc::string::String", rust_string},
    {"std::ffi::os_str::OsString", rust_os_string},
    {"alloc::vec::Vec", rust_vec},
    {"alloc::collections::vec_deque::VecDeque", rust_vec_deque},
    {"alloc::collections::btree::map::BTreeMap", rust_btree_map},
    {"alloc::collections::btree::set::BTreeSet", rust_btree_set},
    {"std::collections::hash::map::HashMap", rust_hash_map},
    {"std::collections::hash::set::HashSet", rust_hash_set},
    {"alloc::rc::Rc", rust_rc},
    {"alloc::sync::Arc", rust_arc},
    {"core::cell::Cell", rust_cell},
    {"core::cell::RefCell", rust_ref_cell},
    {"core::cell::Ref", rust_guard},
    {"core::cell::RefMut", rust_guard},
    {"core::num::nonzero::NonZero", rust_nonzero},
    {0},
};

/* These go by how a name begins. */
static const struct printer families[] = {
    {"&[", rust_borrowed_slice},
    {"&mut [", rust_borrowed_slice},
    {"*const [", rust_raw_slice},
    {"*mut [", rust_raw_slice},
    {"alloc::boxed::Box<[", rust_boxed_slice},
    {"alloc::boxed::Box<str,", rust_str},
    {"alloc::boxed::Box<std::path::Path,", rust_str},
    {"alloc::boxed::Box<std::ffi::os_str::OsStr,", rust_str},
};

printer_function *rust_printer(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strncmp(name, families[i].name, strlen(families[i].name)) == 0)
            return families[i].open;
    return printer_find(printers, name);
}
