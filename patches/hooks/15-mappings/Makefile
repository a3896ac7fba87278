obj-$(CONFIG_AMP_PARTITIONS) += mappings.o
