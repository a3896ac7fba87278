obj-$(CONFIG_AMP_TRACE) += trace/page_states.o trace/ring.o
ifdef CONFIG_AMP_TRACE
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/ring_kunit.o
endif
