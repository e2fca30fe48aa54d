# The demo, the tests, the benchmarks and the linters; docs/internals/testing.md describes them.

# That of this release's gcc, which some packages have in their names.
GCC_VERSION = $(shell apt-cache depends gcc | sed -n 's/^ *Depends: gcc-\([0-9]*\)$$/\1/p')

TEST_PACKAGES = bats binutils binutils-gold clang dwz elfutils gdb gojq libc6-dbg libcmocka-dev \
	lld llvm mold python3 shfmt strace time
TEST_PACKAGES += bzip2 lz4 xz-utils zstd
TEST_PACKAGES += bsdutils linux-perf systemd parallel
TEST_PACKAGES += gcc-aarch64-linux-gnu gdb-multiarch lib32gcc-$(GCC_VERSION)-dev libc6-dev-arm64-cross \
	libc6-dev-i386 libclang-rt-dev qemu-user
TEST_PACKAGES += g++-arm-linux-gnueabihf
TEST_PACKAGES += clang-19 musl-tools libboost-context-dev
TEST_PACKAGES += git lldb man-db zsh
TEST_PACKAGES += debuginfod golang-go iproute2
TEST_PACKAGES += libabsl-dev libc++-19-dev libc++abi-19-dev libglib2.0-dev libgoogle-glog-dev \
	pkgconf
TEST_PACKAGES += libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4 libqt6core6
TEST_PACKAGES += llvm-19 llvm-19-runtime
TEST_PACKAGES += python3-dev
TEST_PACKAGES += default-jre-headless libclang-rt-19-dev
TEST_PACKAGES += binutils-s390x-linux-gnu libc6-dev-ppc64el-cross libc6-dev-s390x-cross \
	libgcc-$(GCC_VERSION)-dev-ppc64el-cross libgcc-$(GCC_VERSION)-dev-s390x-cross
TEST_PACKAGES += gfortran gnat rust-gdb rustc
TEST_PACKAGES += $(if $(WITH_LINTERS),clang-format clang-tidy flake8 mypy shellcheck)

UNIT_SOURCES := $(wildcard tests/unit/*.c)
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_SUPPORT := $(filter-out %_test.o,$(UNIT_OBJECTS))
UNIT_PROGRAMS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(filter %_test.c,$(UNIT_SOURCES)))

CLIENT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/client/*.c))

.PHONY: demo test test-vm test-distros test-programs bench lint lint-format lint-tidy lint-shell lint-python lint-layers
.PHONY: lint-assertions lint-docs test-why test-gdb-suite test-editors

demo: $(BUILD)/fastbt
	@tests/tools/demo $(BUILD)/fastbt $(BUILD)/demo

test: $(BUILD)/fastbt $(UNIT_PROGRAMS) $(BUILD)/tests/client $(BUILD)/tests/heap_probe
	@BUILD=$(BUILD) tests/run $(TESTS)

test-vm: deb
	@tests/vm/run $(BUILD)/fastbt_$(VERSION)_amd64.deb $(ONLY)

test-distros:
	@tests/distros/run $(ONLY)

test-why: $(BUILD)/fastbt
	@tests/tools/score_why.py $< $(BUILD)/why --seed $(or $(SEED),1) --processor $(or $(PROCESSOR),x86-64)

test-gdb-suite: $(BUILD)/fastbt
	@set -f; tests/gdb_suite/record.py $(BUILD)/gdb-suite $(ONLY)
	@set -f; tests/gdb_suite/score.py $(BUILD)/gdb-suite $< $(ONLY) $(if $(HALF),--half $(HALF)) \
		$(if $(VERBOSE),--verbose)

EDITOR_PACKAGES := cdt-gdb-adapter@1.7.0 @vscode/debugadapter-testsupport@1.68.0

$(BUILD)/editors/node_modules:
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund $(EDITOR_PACKAGES)

test-editors: $(BUILD)/fastbt | $(BUILD)/editors/node_modules
	@NODE_PATH=$(abspath $|) BUILD=$(BUILD) tests/run tests/editors/*.bats

test-programs: $(UNIT_PROGRAMS) $(BUILD)/tests/client $(BUILD)/tests/heap_probe

# The shared libelf comes first, so that the tests and libdw use one copy of it.
$(UNIT_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(UNIT_SUPPORT) $(BUILD)/libfastbt.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lcmocka -ldw -lelf -lz $(PROJECT_LIBS) $(LDLIBS)

$(BUILD)/tests/client: $(CLIENT_OBJECTS) $(BUILD)/libfastbt.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

$(BUILD)/tests/heap_probe: $(BUILD)/obj/tests/probe/heap_probe.o $(BUILD)/libfastbt.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

bench: $(BUILD)/fastbt $(BUILD)/tests/client
	@tests/bench/run.py --build $(BUILD) $(if $(AGAINST),--against '$(AGAINST)') $(ONLY)

project_files = $(sort $(shell find core dwarf index cmd tests -name '$(1)'))
# clang cannot read these: they need other projects' headers, or gcc's nested functions.
NOT_FOR_CLANG := tests/programs/scripted/% tests/programs/representations.c
TIDY_TARGETS := $(addprefix lint-tidy/,$(filter-out $(NOT_FOR_CLANG),$(call project_files,*.c)))
SHELL_SCRIPTS = $(shell grep -rlE '^(.!.*(bash|bats|/sh)|. shellcheck shell=.*)$$' .ci cmd tests)

lint: lint-format lint-tidy lint-shell lint-assertions lint-python lint-layers lint-docs

lint-format:
	@clang-format --dry-run --Werror $(call project_files,*.[ch]) $(call project_files,*.cc)

# One target for each file, so that `make -j` shares them out.
.PHONY: $(TIDY_TARGETS)
lint-tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): lint-tidy/%:
	@clang-tidy --quiet $* -- $(PROJECT_CPPFLAGS) $(LIBRARY_CPPFLAGS) $(PROJECT_CFLAGS) -fno-caret-diagnostics $(TIDY_FLAGS)
# The guest's programs are built by gcc alone.
lint-tidy/tests/vm/%: TIDY_FLAGS = -Wno-unknown-attributes
lint-tidy/tests/programs/printed.c: TIDY_FLAGS = -Wno-unknown-attributes -Wno-missing-prototypes
lint-tidy/tests/programs/deep.c: TIDY_FLAGS = -Wno-unknown-attributes -Wno-infinite-recursion
lint-tidy/tests/programs/aarch64_%: TIDY_FLAGS = --target=aarch64-linux-gnu -Wno-unknown-attributes
lint-tidy/tests/programs/python_%: TIDY_FLAGS = -isystem $(firstword $(wildcard /usr/include/python3.*)) -U_GNU_SOURCE
lint-tidy/tests/programs/glib_checks.c: TIDY_FLAGS = \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I glib-2.0))

lint-shell:
	@shellcheck --external-sources $(SHELL_SCRIPTS)

lint-assertions:
	@tests/tools/check_assertions.py tests/cli/*.bats tests/cli/*.bash tests/editors/*.bats

lint-layers: $(OBJECTS) $(CLIENT_OBJECTS)
	@tests/tools/check-layers $(BUILD)/obj

lint-docs:
	@tests/tools/check_docs.py

lint-python:
	@flake8 tests cmd/python
	@mypy --config-file cmd/python/mypy.ini --cache-dir $(BUILD)/mypy --no-error-summary cmd/python/lib

-include $(BUILD)/obj/tests/probe/heap_probe.d $(UNIT_OBJECTS:.o=.d) $(CLIENT_OBJECTS:.o=.d)
