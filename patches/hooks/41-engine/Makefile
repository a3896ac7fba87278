obj-$(CONFIG_AMP_PARTITIONS) += domain.o engine.o evidence.o guard.o samples.o streams.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_kunit.o
endif
