obj-$(CONFIG_AMP_PARTITIONS) += advice.o domain.o engine.o evidence.o guard.o
obj-$(CONFIG_AMP_PARTITIONS) += samples.o streams.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_kunit.o
endif
