obj-$(CONFIG_AMP_PARTITIONS) += partitions_proc.o status.o
