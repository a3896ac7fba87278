obj-y += unwind_cursor.o unwind_elf.o unwind_rule.o
