obj-$(CONFIG_AMP_READAHEAD) += engine/probe.o engine/window.o
obj-$(CONFIG_AMP_READAHEAD) += readahead/islands.o readahead/misses.o readahead/savings.o
obj-$(CONFIG_AMP_READAHEAD) += readahead/tables.o readahead/trail.o readahead/visit.o
ifdef CONFIG_AMP_READAHEAD
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/window_kunit.o
endif
