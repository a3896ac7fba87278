obj-$(CONFIG_AMP_TRACE) += page_states.o ring.o
