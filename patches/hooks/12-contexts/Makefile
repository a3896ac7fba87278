obj-y += context.o loader.o objects.o walk.o walk_cache.o
