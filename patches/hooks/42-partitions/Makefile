obj-$(CONFIG_AMP_PARTITIONS) += census.o partition.o release.o scope.o state.o tags.o
