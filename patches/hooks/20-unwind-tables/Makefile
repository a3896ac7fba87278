obj-$(CONFIG_AMP_UNWIND) += context/unwind_cursor.o context/unwind_elf.o
obj-$(CONFIG_AMP_UNWIND) += context/unwind_rule.o
ifdef CONFIG_AMP_UNWIND
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/unwind_kunit.o
endif
