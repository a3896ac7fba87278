# SPDX-License-Identifier: BSD-3-Clause
# Binaries of the kinds that the unwinder has to cope with. All are stripped.

OWN_VARIANT := $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)),signed,32bit)
CALL_PATHS := $(addprefix $(BUILD)/programs/call_paths-,static pointers anonymous go old-go $(OWN_VARIANT))
RELAYS := $(patsubst %,$(BUILD)/programs/relay-%.so,small huge unindexed endless)
programs: $(CALL_PATHS) $(RELAYS)

$(BUILD)/programs/call_paths-static: VARIANT = -static
$(BUILD)/programs/call_paths-32bit: VARIANT = -m32 -idirafter /usr/include/x86_64-linux-gnu
$(BUILD)/programs/call_paths-signed: VARIANT = -mbranch-protection=standard
$(BUILD)/programs/call_paths-pointers: VARIANT = -fno-asynchronous-unwind-tables \
	-fno-unwind-tables -fno-omit-frame-pointer
$(BUILD)/programs/call_paths-anonymous: VARIANT = -Wl,--build-id=none
GO_NOTES := -Wl,--build-id=none tools/tests/programs/stacks/go_notes.S
$(BUILD)/programs/call_paths-go: VARIANT = $(GO_NOTES) -DGNU_ID
$(BUILD)/programs/call_paths-old-go: VARIANT = $(GO_NOTES)

$(CALL_PATHS): tools/tests/programs/call_paths.c
	@mkdir -p $(@D)
	$(CC) -O2 -s -pthread $(VARIANT) -o $@ $<

$(BUILD)/programs/relay-small.so: VARIANT = -DFILLERS=8 -DPADDING=0
$(BUILD)/programs/relay-huge.so: VARIANT = -DFILLERS=100000 -DPADDING=0
$(BUILD)/programs/relay-unindexed.so: VARIANT = -DFILLERS=100000 -DPADDING=0 -Wl,--no-eh-frame-hdr
$(BUILD)/programs/relay-endless.so: VARIANT = -DFILLERS=0 -DPADDING=70000

$(RELAYS): tools/tests/programs/stacks/relay.S
	@mkdir -p $(@D)
	$(CC) -shared -nostdlib -s $(VARIANT) -o $@ $<

$(BUILD)/programs/libdw_stacks: $(BUILD)/obj/tools/tests/programs/libdw_stacks.o $(BUILD)/libamp.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(AMP_LIBS)
