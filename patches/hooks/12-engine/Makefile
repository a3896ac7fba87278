obj-$(CONFIG_AMP_PARTITIONS) += engine/advice.o engine/cache.o engine/engine.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/evidence.o engine/guard.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/partitions.o engine/samples.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_kunit.o
endif
