obj-y += context/kthread.o
ifndef CONFIG_AMP_UNWIND
obj-y += context/site.o
endif
