obj-$(CONFIG_AMP_PROFILE) += profile.o profile_proc.o profile_table.o
