# The fuzz targets and the sanitizer builds; docs/testing.md describes them.

SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_TARGETS ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_OPTIONS ?= -max_total_time=600
FUZZ_RUNS := $(addprefix fuzz/,$(FUZZ_TARGETS))

.PHONY: fuzz fuzz-programs $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

$(FUZZ_RUNS): fuzz/%: fuzz-programs $(FUZZ_BUILD)/seeds/index
	@tests/fuzz/run $(FUZZ_BUILD) $* $(FUZZ_OPTIONS)

# Unlike gcc, clang 14 does not say by this macro that the address sanitizer is on.
fuzz-programs:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CPPFLAGS=-D__SANITIZE_ADDRESS__ \
		CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/%_fuzz)

$(FUZZ_BUILD)/seeds/index: tests/fuzz/seeds | $(BUILD)/fastbt
	$(RM) -r $(@D) && mkdir -p $(@D)
	cd $(@D) && $(abspath $<) $(abspath $(BUILD)/fastbt)

.PRECIOUS: $(BUILD)/obj/%.o
$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/fuzz.o $(BUILD)/libfastbt.a
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

-include $(wildcard $(BUILD)/obj/tests/fuzz/*.d)
