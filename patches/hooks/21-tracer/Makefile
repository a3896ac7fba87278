obj-$(CONFIG_AMP_TRACE) += observe.o trace.o trace_cache.o trace_drain.o trace_events.o \
			   trace_fds.o trace_names.o trace_proc.o trace_filter.o trace_writeback.o
