obj-$(CONFIG_AMP_PARTITIONS) += engine/policy.o engine/policy_parser.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/policy_kunit.o
endif
