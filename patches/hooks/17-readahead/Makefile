obj-$(CONFIG_AMP_READAHEAD) += engine/probe.o engine/window.o
obj-$(CONFIG_AMP_READAHEAD) += readahead/islands.o readahead/misses.o readahead/tables.o
obj-$(CONFIG_AMP_READAHEAD) += readahead/trail.o readahead/visit.o
ifdef CONFIG_AMP_READAHEAD
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/window_kunit.o
endif
