"""damage.py LIBRARY COUNT: writes copies that the loader accepts, though they are damaged."""
import random
import struct
import sys

whole = open(sys.argv[1], "rb").read()
table, = struct.unpack_from("<Q", whole, 0x28)
count, names = struct.unpack_from("<HH", whole, 0x3C)
headers = [struct.unpack_from("<IIQQQQ", whole, table + 64 * i) for i in range(count)]
unused = [(table, 64 * count), (0x28, 8), (0x3A, 6)]
loaded_end = 0
for name, _, flags, _, offset, size in headers[1:]:
    if not flags & 2 or whole[headers[names][4] + name:].startswith(b".eh_frame"):
        unused.append((offset, size))
    if flags & 2:
        loaded_end = max(loaded_end, offset + size)

for seed in range(int(sys.argv[2])):
    choice = random.Random(seed)
    copy = bytearray(whole)
    if seed % 8 == 0:
        del copy[choice.randrange(loaded_end, len(copy)):]
    else:
        for offset, size in choice.sample(unused, 3):
            for _ in range(choice.choice([1, 4, 30])):
                copy[offset + choice.randrange(size)] = choice.choice([0, 255, choice.randrange(256)])
    open(f"damaged{seed}.so", "wb").write(copy)
