obj-y += frames.o memory.o
