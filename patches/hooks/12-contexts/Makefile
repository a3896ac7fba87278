obj-y += context.o loader.o objects.o walk.o walk_cache.o

obj-$(CONFIG_AMP_KUNIT_TEST) += tests/objects_kunit.o tests/walk_kunit.o
