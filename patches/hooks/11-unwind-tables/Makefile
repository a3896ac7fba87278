obj-y += unwind_cursor.o unwind_elf.o unwind_rule.o

obj-$(CONFIG_AMP_KUNIT_TEST) += tests/unwind_kunit.o
