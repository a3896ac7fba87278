# SPDX-License-Identifier: BSD-3-Clause
BUILD := build

.DEFAULT_GOAL := tools
include tools/tools.mk

.PHONY: kernel patches clean

kernel:
	@scripts/kernel

patches:
	scripts/series

clean:
	$(RM) -r $(BUILD)
