obj-$(CONFIG_AMP_PARTITIONS) += engine/advice.o engine/cache.o engine/cgroups.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/engine.o engine/evidence.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/files.o engine/guard.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/model.o engine/orders.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/partitions.o engine/room.o engine/samples.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/score.o engine/tables.o engine/trial.o
obj-$(CONFIG_AMP_PARTITIONS) += engine/worth.o
ifdef CONFIG_AMP_PARTITIONS
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_kunit.o tests/engine_cgroups_kunit.o
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_cost_kunit.o tests/engine_room_kunit.o
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_advice_kunit.o tests/engine_cache_kunit.o
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_evidence_kunit.o tests/engine_reclaim_kunit.o
obj-$(CONFIG_AMP_KUNIT_TEST) += tests/engine_release_kunit.o tests/engine_score_kunit.o
endif
