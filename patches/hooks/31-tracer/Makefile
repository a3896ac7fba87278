obj-$(CONFIG_AMP_TRACE) += trace/access.o trace/observe.o trace/trace.o
obj-$(CONFIG_AMP_TRACE) += trace/trace_cache.o trace/trace_drain.o
obj-$(CONFIG_AMP_TRACE) += trace/trace_events.o trace/trace_fds.o
obj-$(CONFIG_AMP_TRACE) += trace/trace_filter.o trace/trace_names.o
obj-$(CONFIG_AMP_TRACE) += trace/trace_proc.o trace/trace_writeback.o
