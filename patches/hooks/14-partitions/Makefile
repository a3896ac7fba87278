obj-$(CONFIG_AMP_PARTITIONS) += census.o claim.o control.o demote.o hooks.o
obj-$(CONFIG_AMP_PARTITIONS) += release.o sampler.o scope.o state.o tags.o
