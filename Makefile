# fastbt. `make` builds build/fastbt; tests/tests.mk has the demo, the tests and the benchmarks.

VERSION := $(shell cut -s -d '"' -f 2 core/base/version.h)
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla \
	-Wundef -Wwrite-strings -Wpointer-arith
PROJECT_CPPFLAGS := -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64
PROJECT_CFLAGS := -std=gnu11 -pthread $(WARNINGS) $(if $(WERROR),-Werror)

include cmd/package/libraries.mk

COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(LIBRARY_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(PROJECT_CFLAGS) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

SOURCES := $(sort $(shell find core dwarf index cmd -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/builtin_rules.o $(BUILD)/obj/python_tables.o
MAIN_OBJECT := $(BUILD)/obj/cmd/cli/main.o

BUILD_PACKAGES := build-essential libbz2-dev libcapstone-dev libdw-dev libedit-dev libelf-dev libiberty-dev libisal-dev \
	libjansson-dev liblz4-dev libdebuginfod-dev liblzma-dev libseccomp-dev libsystemd-dev libzstd-dev nettle-dev \
	libpython3-dev pkgconf zlib1g-dev

.PHONY: all clean deps package-lists
.DELETE_ON_ERROR:
all: $(BUILD)/fastbt

$(BUILD)/fastbt: $(MAIN_OBJECT) $(BUILD)/libfastbt.a
	$(LINK) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

# Everything but main, so that tests link what the program runs.
$(BUILD)/libfastbt.a: $(filter-out $(MAIN_OBJECT),$(OBJECTS))
	$(RM) $@
	$(AR) qcs $@ $^

# `make -j deps test` must not compile before the headers are installed.
$(BUILD)/obj/%.o: %.c | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/builtin_rules.o $(BUILD)/obj/python_tables.o: $(BUILD)/obj/%.o: $(BUILD)/%.c | $(filter deps,$(MAKECMDGOALS))
	$(COMPILE) -c -o $@ $<

$(BUILD)/builtin_rules.c: cmd/engine/cause/compile_rules.awk cmd/engine/cause/builtin.rules
	@mkdir -p $(BUILD)/obj
	awk -f $^ >$@

$(BUILD)/python_tables.c: cmd/python/generate.awk cmd/python/names.h $(sort $(shell find cmd/python/lib -name '*.py'))
	@mkdir -p $(BUILD)/obj
	awk -f $^ >$@

$(BUILD)/obj/cmd/python/%.o lint-tidy/cmd/python/%: PROJECT_CPPFLAGS += $(PYTHON_CPPFLAGS)

AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
# A recipe is expanded before it runs, and some packages' names come from apt's lists.
package-lists:
	$(AS_ROOT) apt-get update -qq
deps: package-lists
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
		$(BUILD_PACKAGES) $(TEST_PACKAGES)

clean:
	$(RM) -r $(BUILD)

include cmd/package/package.mk tests/tests.mk tests/fuzz/fuzz.mk
-include $(OBJECTS:.o=.d)
