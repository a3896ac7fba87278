obj-$(CONFIG_AMP_PARTITIONS) += census.o partition.o release.o sampler.o
obj-$(CONFIG_AMP_PARTITIONS) += scope.o state.o tags.o
