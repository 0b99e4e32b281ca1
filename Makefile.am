AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/include -I$(top_srcdir)/src $(LIBRARY_CFLAGS)
AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)

# Everything but main is a library, so that the unit tests link what the program does.
noinst_LIBRARIES = libsctrace.a
libsctrace_a_SOURCES = include/sctrace/event.h include/sctrace/recording.h
bin_PROGRAMS =
dist_man_MANS = man/sctrace.1
EXTRA_DIST = LICENSE NEWS.md README.md debian

include src/base/local.am
include src/event/local.am
include src/abi/local.am
include src/arch/local.am
include src/decode/local.am
include src/model/local.am
include src/os/local.am
include src/stub/local.am
include src/symbols/local.am
include src/unwind/local.am
include src/filter/local.am
include src/table/local.am
include src/tracer/local.am
include src/source/local.am
include src/output/local.am
include src/output/page/page.am
include src/report/local.am
include src/ui/local.am
include src/cli/local.am
include completions/local.am
include contrib/static.am
include contrib/local.am
include tests/local.am
