"""compress.py FILE: compresses the symbol table and its names, in place."""
import struct
import sys
import zlib

SYMTAB, COMPRESSED, ZLIB = 2, 0x800, 1
SECTION = struct.Struct("<IIQQQQIIQQ")

whole = bytearray(open(sys.argv[1], "rb").read())
table, = struct.unpack_from("<Q", whole, 0x28)
count, = struct.unpack_from("<H", whole, 0x3C)
headers = [SECTION.unpack_from(whole, table + SECTION.size * i) for i in range(count)]
symbols = next(i for i, header in enumerate(headers) if header[1] == SYMTAB)
for index in symbols, headers[symbols][6]:
    name, kind, flags, address, offset, size, link, info, alignment, entry = headers[index]
    data = struct.pack("<IIQQ", ZLIB, 0, size, alignment) + zlib.compress(whole[offset:offset + size])
    whole += bytes(-len(whole) % 8)
    SECTION.pack_into(whole, table + SECTION.size * index, name, kind, flags | COMPRESSED, address,
                      len(whole), len(data), link, info, 8, entry)
    whole += data
open(sys.argv[1], "wb").write(whole)
