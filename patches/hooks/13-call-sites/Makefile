obj-y += context/kthread.o context/site.o
