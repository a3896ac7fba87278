obj-$(CONFIG_AMP_PARTITIONS) += fault.o
