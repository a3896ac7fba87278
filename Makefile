# SPDX-License-Identifier: BSD-3-Clause
BUILD := build

.DEFAULT_GOAL := tools
include tools/tools.mk
