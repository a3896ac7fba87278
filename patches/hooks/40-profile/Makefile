obj-$(CONFIG_AMP_PROFILE) += trace/profile.o trace/profile_proc.o
obj-$(CONFIG_AMP_PROFILE) += trace/profile_table.o
