# Builds the core with CC and CFLAGS, runs its tests, and prints a digest of every result.
# RUN names an emulator. The tests themselves are always compiled with IEEE arithmetic.
BUILD ?= ../../build/c
CFLAGS ?= -O3
ROOT := ../..
STRICT := -std=gnu11 -Wall -Wextra -Werror -MMD -MP
SOURCES := $(wildcard $(ROOT)/csrc/kernels/*.c $(ROOT)/csrc/engine/*.c $(ROOT)/csrc/core/*.c)
CORE := $(SOURCES:$(ROOT)/%.c=$(BUILD)/%.o)
TESTS := $(patsubst %,$(BUILD)/%.o,main reference samples engine terms interface arrays groups products thread_ranks allocations)

.PHONY: digest
digest: $(BUILD)/test_core
	timeout 900 $(RUN) $<

$(BUILD)/test_core: $(CORE) $(TESTS)
	$(CC) $(CFLAGS) $^ -o $@ -pthread -lm -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free

$(BUILD)/csrc/%.o: $(ROOT)/csrc/%.c
	mkdir -p $(@D)
	$(CC) $(STRICT) $(CFLAGS) -c $< -o $@

$(BUILD)/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(STRICT) -O2 -ffp-contract=off -c $< -o $@

-include $(CORE:.o=.d) $(TESTS:.o=.d)
