obj-$(CONFIG_AMP_UNWIND) += context/loader.o context/objects.o context/stack.o
obj-$(CONFIG_AMP_UNWIND) += context/walk.o context/walk_cache.o
ifdef CONFIG_AMP_UNWIND
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/objects_kunit.o tests/walk_kunit.o
endif
