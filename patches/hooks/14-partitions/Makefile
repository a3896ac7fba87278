obj-$(CONFIG_AMP_PARTITIONS) += act.o backend.o balance.o callers.o census.o control.o
obj-$(CONFIG_AMP_PARTITIONS) += hooks.o limits.o memcg.o passed.o scope.o state.o
obj-$(CONFIG_AMP_PARTITIONS) += cache_hooks.o handover.o rest.o services.o sweep.o tags.o use.o
