# SPDX-License-Identifier: BSD-3-Clause
# The tools and their host tests. Sources are found by folder.

PACKAGES := libdw libelf libzstd zlib smartcols json-c libkmod
CFLAGS ?= -O2 -g
AMP_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -pthread \
	-Itools -Ipatches/src/mm -Ipatches/src/include/uapi \
	$(shell pkg-config --cflags $(PACKAGES))
# Binding lazily would read back libraries that amp cold has just evicted.
AMP_LIBS = -Wl,-z,now $(shell pkg-config --libs $(PACKAGES)) -lm -pthread

# Kernel files that include portable.h first are compiled into the tools too.
PORTABLE := $(shell grep -rl --include='*.c' '^\#include "../portable.h"' patches/src)
COMMANDS := tools/main.c $(wildcard tools/commands/*.c)
LIBRARY := $(PORTABLE) \
	$(filter-out tools/commands/% tools/tests/%,$(wildcard tools/*/*.c tools/*/*/*.c))
TEST_SUPPORT := $(wildcard tools/tests/support/*.c)
HOST_TESTS := $(patsubst tools/tests/%.c,$(BUILD)/tests/%,$(wildcard tools/tests/*.c))
TEST_PROGRAMS := $(patsubst tools/tests/programs/%.c,$(BUILD)/programs/%, \
	$(wildcard tools/tests/programs/*.c))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

.PHONY: tools programs test-programs
.SECONDARY:
tools: $(BUILD)/bin/amp $(BUILD)/bin/amptrace
programs: $(TEST_PROGRAMS)
test-programs: $(HOST_TESTS) programs

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(AMP_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libamp.a: $(call objects,$(LIBRARY))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/bin/amp: $(call objects,$(COMMANDS)) $(BUILD)/libamp.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(AMP_LIBS)

$(BUILD)/bin/amptrace: | $(BUILD)/bin/amp
	ln -sf amp $@

$(BUILD)/tests/%: $(BUILD)/obj/tools/tests/%.o $(call objects,$(TEST_SUPPORT)) $(BUILD)/libamp.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(AMP_LIBS) -lcmocka

$(BUILD)/programs/%: $(BUILD)/obj/tools/tests/programs/%.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lm -pthread

include tools/tests/programs/stacks/stacks.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

$(filter %_trace %/engine_scale,$(TEST_PROGRAMS)): $(BUILD)/programs/%: \
		$(BUILD)/obj/tools/tests/programs/%.o $(BUILD)/libamp.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(AMP_LIBS)
