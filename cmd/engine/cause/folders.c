#include "cmd/engine/cause/folders.h"

#include <ctype.h>

#include "core/base/file.h"

/* A part of a path, in lower case. The folder that it marks ends `depth` slashes after it. */
struct marker {
    const char *text;
    uint8_t depth;
};

static const struct marker vendored[] = {
    {"/third_party/", 0}, {"/third-party/", 0}, {"/thirdparty/", 0},
    {"/3rdparty/", 0},    {"/3rd_party/", 0},   {"/3rd-party/", 0},
    {"/vendor/", 0},      {"/vendored/", 0},    {"/deps/", 0},
    {"/extern/", 0},      {"/external/", 0},    {"/externals/", 0},
    {"/submodules/", 0},  {"/subprojects/", 0}, {0}};

/* Of cargo, Go, CMake, Conan, vcpkg, Nix, Guix, Spack, Homebrew and conda. */
static const struct marker fetched[] = {{"/registry/src/", 2},
                                        {"/cargo/registry/", 1},
                                        {"/index.crates.io-", 2},
                                        {"/git/checkouts/", 2},
                                        {"/pkg/mod/", 0},
                                        {"/share/gocode/", 0},
                                        {"/_deps/", 1},
                                        {"/.conan/data/", 1},
                                        {"/.conan2/p/", 1},
                                        {"/.conan2/p/b/", 1},
                                        {"/vcpkg/", 0},
                                        {"/vcpkg_installed/", 0},
                                        {"/nix/store/", 1},
                                        {"/gnu/store/", 1},
                                        {"/opt/spack/", 0},
                                        {"/cellar/", 1},
                                        {"/conda-bld/", 1},
                                        {"/src/conda/", 1},
                                        {0}};

/* Where interpreters keep the packages that were installed for them. */
static const struct marker extensions[] = {{"/site-packages/", 1}, {"/dist-packages/", 1},
                                           {"/node_modules/", 1},  {"/gems/", 1},
                                           {"-gnu/jni/", 0},       {0}};

/* Hidden folders are tools' own, as ~/.local and ~/.cache/node-gyp are. */
static const struct marker prefixes[] = {{"/opt/", 1},       {"/.", 1},        {"conda", 1},
                                         {"mamba", 1},       {"/envs/", 1},    {"/env/", 0},
                                         {"/prefix/", 0},    {"/install/", 0}, {"/usr/lib", 2},
                                         {"/usr/share/", 1}, {"/sysroot/", 0}, {0}};

static const struct marker system_folders[] = {{"/usr/lib/", 0},         {"/usr/lib32/", 0},
                                               {"/usr/lib64/", 0},       {"/usr/libx32/", 0},
                                               {"/usr/libexec/", 0},     {"/usr/local/lib/", 0},
                                               {"/usr/local/lib64/", 0}, {"/nix/store/", 0},
                                               {"/gnu/store/", 0},       {0}};

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static struct span up_to(const char *path, const char *end)
{
    return (struct span){(const uint8_t *)path, (size_t)(end - path)};
}

static bool ends_with(struct span folder, const char *text)
{
    return folder.size >= strlen(text) &&
           span_starts_with(span_slice(folder, folder.size - strlen(text), UINT64_MAX), text);
}

/* Of a file, or of a folder with its last slash. */
static struct span parent_of(struct span path)
{
    const uint8_t *slash = path.size ? memrchr(path.data, '/', path.size - 1) : NULL;
    return (struct span){path.data, slash ? (size_t)(slash - path.data) + 1 : 0};
}

void append_plain_path(const char *path, struct buffer *out)
{
    const size_t start = out->size;
    while (*(path += strspn(path, "/"))) {
        const struct span name = up_to(path, strchrnul(path, '/'));
        path += name.size;
        if (span_equal(name, span_of_string(".."))) {
            const struct span so_far = span_slice(buffer_span(out), start, UINT64_MAX);
            out->size = start + MAX(parent_of(so_far).size, 1) - 1;
        } else if (!span_equal(name, span_of_string("."))) {
            buffer_byte(out, '/');
            buffer_append(out, name);
        }
    }
}

bool folder_holds(struct span folder, const char *path)
{
    return path && folder.size && strncmp(path, (const char *)folder.data, folder.size) == 0;
}

/* The longest folder that one of the markers gives. */
static struct span marked_folder(const char *path, const struct marker *markers)
{
    AUTO_BUFFER copy = {0}; /* strcasestr is many times slower */
    for (const char *at = path; *at; at++)
        buffer_byte(&copy, *at >= 'A' && *at <= 'Z' ? (uint8_t)(*at - 'A' + 'a') : (uint8_t)*at);
    const char *lower = buffer_text(&copy);
    size_t longest = 0;
    for (; markers->text; markers++) {
        for (const char *at = lower; (at = strstr(at, markers->text)); at++) {
            const char *slash = at + strlen(markers->text) - 1;
            for (uint8_t i = 0; slash && i < markers->depth; i++)
                slash = strchr(slash + 1, '/');
            if (!slash)
                break;
            longest = MAX(longest, (size_t)(slash + 1 - lower));
        }
    }
    return up_to(path, path + longest);
}

static struct span longer(struct span a, struct span b)
{
    return a.size > b.size ? a : b;
}

struct folder foreign_folder_of(const char *path)
{
    const struct span tree = marked_folder(path, vendored);
    const struct span package =
        longer(marked_folder(path, fetched), marked_folder(path, extensions));
    return tree.size > package.size ? (struct folder){tree, EVIDENCE_VENDORED}
                                    : (struct folder){package, EVIDENCE_PACKAGE_MANAGER};
}

struct span prefix_of_header(const char *path)
{
    const char *include = strstr(path, "/include/");
    return include ? up_to(path, include + 1) : (struct span){0};
}

/* Every program that is installed there shares it. It may lie in another root. */
static bool is_shared_prefix(struct span prefix)
{
    return prefix.size == 1 || ends_with(prefix, "/usr/") || ends_with(prefix, "/usr/local/");
}

struct folder installed_folder_of(const char *header)
{
    const struct span prefix = prefix_of_header(header);
    struct folder folder = {.evidence = EVIDENCE_INSTALLED_HEADER};
    /* A relative `include/` has become the root's, and is the program's. */
    if (prefix.size <= 1)
        return folder;
    AUTO_BUFFER text = {0};
    buffer_append(&text, prefix);
    const size_t size = is_shared_prefix(prefix) ? prefix.size + strlen("include/")
                                                 : marked_folder(buffer_text(&text), prefixes).size;
    folder.path = up_to(header, header + size);
    return folder;
}

bool header_lies_apart(const char *header, const char *source)
{
    const struct span prefix = prefix_of_header(header);
    if (prefix.size <= 1 || folder_holds(prefix, source))
        return false;
    if (!folder_holds(up_to(header, strchr(header + 1, '/') + 1), source))
        return true;
    /* Only an installation puts a version there, as in include/python3.12/ or include/glib-2.0/. */
    const char *name = header + prefix.size + strlen("include/"), *end = strchr(name, '/');
    const char *dot = end ? memchr(name, '.', (size_t)(end - name)) : NULL;
    return dot && isdigit((unsigned char)dot[-1]) && isdigit((unsigned char)dot[1]);
}

struct span source_tree_of(const char *main_source)
{
    const struct span folder = parent_of(span_of_string(main_source));
    const struct span tree = ends_with(folder, "/src/") ? parent_of(folder) : folder;
    return tree.size > 1 ? tree : (struct span){0};
}

/* The folder on a library's path in which the system keeps those of all packages. */
static struct span system_folder_of(const char *library)
{
    static const char *const at_root[] = {"/lib/", "/lib32/", "/lib64/", "/libx32/", "/snap/"};
    struct span folder = marked_folder(library, system_folders);
    for (size_t i = 0; !folder.size && i < COUNT_OF(at_root); i++)
        if (starts_with(library, at_root[i]))
            folder = up_to(library, library + strlen(at_root[i]));
    /* Debian has one for each processor: lib/x86_64-linux-gnu/, or /usr/aarch64-linux-gnu/. */
    const char *system = strstr(library, "-linux-"), *end = system ? strchr(system, '/') : NULL;
    const struct span parent = end ? parent_of(up_to(library, end + 1)) : (struct span){0};
    if (ends_with(parent, "/lib/") || ends_with(parent, "/usr/"))
        folder = longer(folder, up_to(library, end + 1));
    return folder;
}

static bool is_in_bin(const char *executable)
{
    const struct span folder = parent_of(span_of_string(executable));
    return ends_with(folder, "/bin/") || ends_with(folder, "/sbin/") ||
           ends_with(folder, "/libexec/");
}

static struct span prefix_of_executable(const char *executable)
{
    const struct span folder = parent_of(span_of_string(executable));
    return is_in_bin(executable) ? parent_of(folder) : folder;
}

bool executable_is_packaged(const char *executable)
{
    return (is_in_bin(executable) && is_shared_prefix(prefix_of_executable(executable))) ||
           system_folder_of(executable).size;
}

/* The letters that a name starts with. */
static struct span first_word(const char *name)
{
    return up_to(name, name + strspn(name, letters));
}

bool executable_is_interpreter(const char *executable)
{
    static const char *const names[] = {"java", "node", "nodejs", "python", "pypy",  "ruby",
                                        "perl", "php",  "lua",    "luajit", "julia", "tclsh"};
    const char *name = path_basename(executable);
    const struct span word = first_word(name);
    if (!is_in_bin(executable) || (name[word.size] && !isdigit((unsigned char)name[word.size])))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_equal(word, span_of_string(names[i])))
            return true;
    return false;
}

bool library_is_plugin(const char *library)
{
    return !starts_with(path_basename(library), "lib");
}

/* As ceph-osd has libceph-common.so, and mariadbd has mariadb/. `rest` follows a shared folder. */
static bool is_named_after(const char *rest, const char *executable)
{
    const struct span program = first_word(path_basename(executable));
    const struct span daemon = span_slice(program, 0, program.size - ends_with(program, "d"));
    const char *file = path_basename(rest);
    for (const char *name = rest; name && program.size > 1;) {
        const bool has_lib = name == file && !library_is_plugin(file);
        const struct span word = first_word(has_lib ? name + strlen("lib") : name);
        if (span_equal(word, program) || span_equal(word, daemon))
            return true;
        name = name == file ? NULL : strchr(name, '/') + 1;
    }
    return false;
}

/* The prefix that a library was installed in, unless that is the executable's or a build tree. */
static bool is_in_other_prefix(const char *library, const char *executable)
{
    static const struct marker folders[] = {{"/lib/", 0}, {"/lib64/", 0}, {0}};
    struct span prefix = parent_of(marked_folder(library, folders));
    if (!prefix.size && starts_with(library, "/opt/"))
        prefix = marked_folder(library, (const struct marker[]){{"/opt/", 1}, {0}});
    if (prefix.size <= 1 || folder_holds(prefix, executable) || ends_with(prefix, "/src/"))
        return false;
    size_t same = 0;
    while (library[same] && library[same] == executable[same])
        same++;
    const struct span common = parent_of(up_to(library, library + same + 1));
    const struct span name = span_slice(common, parent_of(common).size, UINT64_MAX);
    return !name.size || !memmem(name.data, name.size, "build", strlen("build"));
}

/* Whether it came in one package with an executable that is installed. */
static bool is_of_package(const char *library, const char *executable, struct span system)
{
    const struct span prefix = prefix_of_executable(executable);
    if (!is_shared_prefix(prefix) && prefix.size > system.size && folder_holds(prefix, library))
        return true;
    if (starts_with(library, "/opt/"))
        system = longer(system, up_to(library, library + strlen("/opt/")));
    return system.size && is_named_after(library + system.size, executable);
}

struct ownership library_ownership(const char *library, const char *executable)
{
    const bool is_interpreter = executable_is_interpreter(executable);
    const bool is_installed = is_interpreter || executable_is_packaged(executable);
    const struct span system = system_folder_of(library);
    if (is_interpreter &&
        (marked_folder(library, extensions).size || strstr(library, "-packages/"))) {
        /* auditwheel copies what a wheel needs into NAME.libs. */
        if (ends_with(parent_of(span_of_string(library)), ".libs/"))
            return (struct ownership){OWNER_DEPENDENCY, EVIDENCE_VENDORED};
        return (struct ownership){OWNER_PROGRAM, EVIDENCE_INSTALLED_EXTENSION};
    }
    if (is_installed && is_of_package(library, executable, system))
        return (struct ownership){OWNER_PROGRAM, EVIDENCE_SAME_PACKAGE};
    if (system.size)
        return (struct ownership){OWNER_DEPENDENCY, EVIDENCE_SYSTEM_LIBRARY};

    const struct folder foreign = foreign_folder_of(library);
    const bool is_foreign = foreign.path.size && !folder_holds(foreign.path, executable);
    const bool is_apart = is_foreign || is_in_other_prefix(library, executable);
    /* An interpreter's path tells nothing of where its user's code is. */
    if (is_interpreter)
        return (struct ownership){OWNER_PROGRAM,
                                  is_apart ? EVIDENCE_INSTALLED_EXTENSION : EVIDENCE_EXTENSION};
    if (is_installed && library_is_plugin(library))
        return (struct ownership){OWNER_PROGRAM, EVIDENCE_EXTENSION};
    if (is_apart)
        return (struct ownership){OWNER_DEPENDENCY,
                                  is_foreign ? foreign.evidence : EVIDENCE_OTHER_PREFIX};
    return (struct ownership){OWNER_PROGRAM, EVIDENCE_NOT_INSTALLED};
}
