obj-$(CONFIG_AMP_TRACE) += page_states.o ring.o
ifdef CONFIG_AMP_TRACE
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/ring_kunit.o
endif
