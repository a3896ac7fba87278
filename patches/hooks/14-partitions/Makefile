obj-$(CONFIG_AMP_PARTITIONS) += balance.o census.o claim.o control.o demote.o
obj-$(CONFIG_AMP_PARTITIONS) += evict.o hooks.o limits.o memcg.o reclaim.o release.o
obj-$(CONFIG_AMP_PARTITIONS) += sampler.o scope.o state.o survey.o tags.o
