# The fuzz targets and the sanitizer builds; docs/internals/testing.md describes them.

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_OPTIONS ?= -max_total_time=600
FUZZ_RUNS := $(addprefix fuzz/,$(FUZZ_TARGETS))

.PHONY: test-asan test-tsan fuzz fuzz-programs $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

$(FUZZ_RUNS): fuzz/%: fuzz-programs $(FUZZ_BUILD)/seeds/index
	@tests/fuzz/run $(FUZZ_BUILD) $* $(FUZZ_OPTIONS)

# One build serves the fuzzers and the tests. Unlike gcc, clang 14 does not say by this macro that
# the address sanitizer is on.
WITH_ASAN := --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CPPFLAGS=-D__SANITIZE_ADDRESS__ \
	CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link'

fuzz-programs:
	@$(MAKE) $(WITH_ASAN) $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%_fuzz)

test-asan:
	@$(MAKE) $(WITH_ASAN) test

test-tsan:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/tsan CC=clang CFLAGS='-g -fsanitize=thread' \
		CPPFLAGS=-D__SANITIZE_THREAD__ test TESTS='$(or $(TESTS),tests/cli/parallel.bats tests/cli/lifetimes.bats)'

# Some seeds are indexes, so a new format needs new ones.
$(FUZZ_BUILD)/seeds/index: tests/fuzz/seeds index/cache/file.c | $(BUILD)/fastbt
	$(RM) -r $(@D) && mkdir -p $(@D)
	cd $(@D) && $(abspath $<) $(abspath $(BUILD)/fastbt)

$(BUILD)/tasks_fuzz: WRAPPED := -Wl,--wrap=target_read
.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/fuzz.o $(BUILD)/libfastbt.a
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=live_open $(WRAPPED) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
