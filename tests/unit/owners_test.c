/* What paths and Go's list of modules say of owners, for layouts that the other tests cannot make.
 */
#include "cmd/engine/cause/folders.h"
#include "cmd/engine/runtime/go/packages.h"
#include "tests/unit/unit_test.h"

#define SYSTEM "/usr/lib/x86_64-linux-gnu/"
#define JDK "/usr/lib/jvm/java-17-openjdk-amd64/"
#define PYENV "/home/a/.pyenv/versions/3.12.1/"

static void a_library_is_judged_against_the_executable(void **state UNUSED)
{
    static const struct {
        const char *executable, *library;
        enum owner_evidence evidence;
    } rows[] = {
        {"/home/a/sqlite_test", SYSTEM "libsqlite3.so.0", EVIDENCE_SYSTEM_LIBRARY},
        {"/home/a/app", "/lib64/libz.so.1", EVIDENCE_SYSTEM_LIBRARY},
        {"/home/a/app", "/home/a/root/usr/lib/libz.so.1", EVIDENCE_SYSTEM_LIBRARY},
        {"/home/a/app", "/nix/store/9x-zlib-1.3/lib/libz.so.1", EVIDENCE_SYSTEM_LIBRARY},
        {"/usr/bin/gdb", SYSTEM "libgdbm.so.6", EVIDENCE_SYSTEM_LIBRARY},
        {"/usr/lib/app", "/usr/lib/libz.so.1", EVIDENCE_SYSTEM_LIBRARY},
        {"/usr/bin/sqlite3", SYSTEM "libsqlite3.so.0", EVIDENCE_SAME_PACKAGE},
        {"/usr/bin/ceph-osd", SYSTEM "ceph/erasure-code/libec_isa.so", EVIDENCE_SAME_PACKAGE},
        {"/usr/sbin/mariadbd", "/usr/lib64/mariadb/plugin/ha_s3.so", EVIDENCE_SAME_PACKAGE},
        {"/usr/lib/postgresql/15/bin/postgres", "/usr/lib/postgresql/15/lib/plpgsql.so",
         EVIDENCE_SAME_PACKAGE},
        {"/usr/lib/postgresql/15/bin/postgres", "/home/postgres/ext.so", EVIDENCE_EXTENSION},
        {"/usr/local/bin/acme", "/opt/acme/lib/libcore.so", EVIDENCE_SAME_PACKAGE},
        {"/usr/local/bin/acme", "/opt/intel/mkl/lib/libmkl.so", EVIDENCE_OTHER_PREFIX},
        {"/usr/local/bin/acme", "/app/libcore.so", EVIDENCE_NOT_INSTALLED},
        {"/opt/acme/bin/app", "/opt/acme/lib/libcore.so", EVIDENCE_NOT_INSTALLED},
        {"/p/build/tests/t", "/p/build/core/lib/libcore.so", EVIDENCE_NOT_INSTALLED},
        {"/p/tools/.libs/t", "/p/src/lib/.libs/libcore.so", EVIDENCE_NOT_INSTALLED},
        {"/p/app", "/p/env/lib/libxml2.so.2", EVIDENCE_OTHER_PREFIX},
        {"/p/build/app", "/p/build/_deps/fmt-build/libfmt.so", EVIDENCE_PACKAGE_MANAGER},
        {"/p/build/app", "/p/build/Third_Party/z/libz.so", EVIDENCE_VENDORED},
        {"/vendor/p/app", "/vendor/p/libcore.so", EVIDENCE_NOT_INSTALLED},
        {JDK "bin/java", JDK "lib/server/libjvm.so", EVIDENCE_SAME_PACKAGE},
        {JDK "bin/java", "/tmp/libnative.so", EVIDENCE_EXTENSION},
        {JDK "bin/java", SYSTEM "jni/libjffi.so", EVIDENCE_INSTALLED_EXTENSION},
        {"/usr/bin/node", SYSTEM "libnode.so.108", EVIDENCE_SAME_PACKAGE},
        {"/usr/bin/node", "/p/build/Release/addon.node", EVIDENCE_EXTENSION},
        {"/usr/bin/node-exporter", "/p/libcore.so", EVIDENCE_NOT_INSTALLED},
        {"/usr/bin/python3.11", "/usr/lib/python3.11/lib-dynload/_json.so", EVIDENCE_SAME_PACKAGE},
        {"/usr/bin/python3.11", "/home/a/python/ext.so", EVIDENCE_EXTENSION},
        {PYENV "bin/python3.12", PYENV "lib/libpython3.12.so.1.0", EVIDENCE_SAME_PACKAGE},
        {PYENV "bin/python3.12", PYENV "lib/python3.12/site-packages/numpy/_core/umath.so",
         EVIDENCE_INSTALLED_EXTENSION},
        {PYENV "bin/python3.12", PYENV "lib/python3.12/site-packages/numpy.libs/libblas.so",
         EVIDENCE_VENDORED},
        {"", "", EVIDENCE_NOT_INSTALLED}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const struct ownership owned = library_ownership(rows[i].library, rows[i].executable);
        if (owned.evidence != rows[i].evidence)
            fail_msg("%s of %s: %s", rows[i].library, rows[i].executable,
                     owner_evidence[owned.evidence].name);
    }
}

static void a_source_has_the_folder_of_its_package(void **state UNUSED)
{
    static const char *const rows[][2] = {
        {"/p/third_party/../src/./a.c", ""},
        {"include/a.h", ""},
        {"/p/libs/core/include/a.h", ""},
        {"/p/src/dependencies.c", ""},
        {"../../deps//lua/lapi.c", "/deps/"},
        {"/proc/self/cwd/external/absl/a.h", "/proc/self/cwd/external/"},
        {"/vendor/p/third_party/z/a.c", "/vendor/p/third_party/"},
        {"/p/build/_deps/fmt-src/include/fmt/a.h", "/p/build/_deps/fmt-src/"},
        {"/c/registry/src/index.crates.io-6f/a-1.0/src/lib.rs",
         "/c/registry/src/index.crates.io-6f/a-1.0/"},
        {"/c/git/checkouts/a-12/9f3/b/src/lib.rs", "/c/git/checkouts/a-12/9f3/"},
        {"/h/.conan2/p/b/fmt12/p/include/a.h", "/h/.conan2/p/b/fmt12/"},
        {"/usr/include/boost/a.hpp", "/usr/include/"},
        {"/sdk/usr/local/include/a.h", "/sdk/usr/local/include/"},
        {"/opt/Qt/6.5.0/gcc_64/include/QtCore/qlist.h", "/opt/Qt/"},
        {"/h/miniconda3/include/a.h", "/h/miniconda3/"},
        {"/h/.local/include/a.h", "/h/.local/"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        AUTO_BUFFER path = {0};
        append_plain_path(rows[i][0], &path);
        struct span folder = foreign_folder_of(buffer_text(&path)).path;
        if (!folder.size)
            folder = installed_folder_of(buffer_text(&path)).path;
        if (!span_equal(folder, span_of_string(rows[i][1])))
            fail_msg("%s: %.*s", rows[i][0], (int)folder.size, buffer_text(&path));
    }
}

static void a_go_function_is_of_the_longest_module_that_has_it(void **state UNUSED)
{
    static const char modules[] = "path\tshop/cmd/serve\nmod\tshop\t(devel)\t\n"
                                  "dep\tshop/sdk\tv1.0.0\th1:x\n"
                                  "dep\tgopkg.in/yaml.v3\tv3.0.1\th1:x\n"
                                  "dep\ta.org/near\tv0.0.0\n=>\t../near\t(devel)\t\n"
                                  "dep\ta.org/fork\tv1.0.0\n=>\tb.org/fork\tv1.0.1\th1:x\n";
    static const char no_modules[] = "path\ta.org/team/shop/cmd/serve\n";
    static const struct {
        const char *function, *modules;
        enum go_origin origin;
    } rows[] = {{"main.run.func1", "", GO_MAIN_MODULE},
                {"shop/cart.(*Cart).Add", modules, GO_MAIN_MODULE},
                {"shop.Map[a.org/fork.T]", modules, GO_MAIN_MODULE},
                {"shop/sdk.Call", modules, GO_OTHER_MODULE},
                {"gopkg.in/yaml%2ev3.Unmarshal", modules, GO_OTHER_MODULE},
                {"a.org/near/x.F", modules, GO_LOCAL},
                {"a.org/fork.F", modules, GO_OTHER_MODULE},
                {"net/http.(*conn).serve", modules, GO_STANDARD_LIBRARY},
                {"vendor/golang.org/x/net/idna.F", modules, GO_STANDARD_LIBRARY},
                {"a.org/team/shop/cart.F", no_modules, GO_LOCAL},
                {"a.org/team/shopping.F", no_modules, GO_OTHER_MODULE},
                {"a.org/team/shop.F", "", GO_LOCAL}};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (go_origin_of(go_package_of(rows[i].function), span_of_string(rows[i].modules)) !=
            rows[i].origin)
            fail_msg("%s", rows[i].function);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_library_is_judged_against_the_executable),
        cmocka_unit_test(a_source_has_the_folder_of_its_package),
        cmocka_unit_test(a_go_function_is_of_the_longest_module_that_has_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
