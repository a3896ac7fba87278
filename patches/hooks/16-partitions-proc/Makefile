obj-$(CONFIG_AMP_PARTITIONS) += partitions_proc.o status.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/state_kunit.o
endif
