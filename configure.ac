AC_PREREQ([2.69])
AC_INIT([sctrace], [0.1.0])
AC_CONFIG_SRCDIR([include/sctrace/event.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_REQUIRE_AUX_FILE([tap-driver.sh])

# Automake's default is "cru", and ar warns that "u" means nothing to a deterministic archive.
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux* | aarch64-*linux*], [],
  [AC_MSG_ERROR([sctrace runs on Linux on x86-64 and aarch64, not on $host])])
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([HOST_AARCH64], [test "$host_cpu" = aarch64])

AC_PROG_AWK
AC_PROG_CC
AM_PROG_AS
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([SECCOMP], [libseccomp >= 2.4], [],
  [AC_MSG_ERROR([libseccomp is required (Debian: libseccomp-dev)])])
PKG_CHECK_MODULES([ELF], [libelf], [], [AC_MSG_ERROR([libelf is required (Debian: libelf-dev)])])
PKG_CHECK_MODULES([DW], [libdw], [], [AC_MSG_ERROR([libdw is required (Debian: libdw-dev)])])
PKG_CHECK_MODULES([UNWIND], [libunwind-ptrace], [],
  [AC_MSG_ERROR([libunwind-ptrace is required (Debian: libunwind-dev)])])
PKG_CHECK_MODULES([TRACEFS], [libtracefs >= 1.6 libtraceevent], [],
  [AC_MSG_ERROR([libtracefs and libtraceevent are required (Debian: libtracefs-dev)])])
AC_SEARCH_LIBS([ZSTD_compressCCtx], [zstd], [], [AC_MSG_ERROR([libzstd is required (Debian: libzstd-dev)])])
AC_SEARCH_LIBS([crc32], [z], [], [AC_MSG_ERROR([zlib is required (Debian: zlib1g-dev)])])
AC_CHECK_LIB([iberty], [rust_demangle_callback],
  [AC_DEFINE([HAVE_LIBIBERTY], [1], [For demangling.]) LIBS="-liberty $LIBS"],
  [AC_MSG_WARN([libiberty is missing (Debian: libiberty-dev): C++ and Rust names stay mangled])])
AS_IF([test "$host_cpu" = x86_64],
  [AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction],
    [AC_DEFINE([HAVE_ZYDIS], [1], [For the fast engine.]) LIBS="-lZydis $LIBS"],
    [AC_MSG_WARN([Zydis 4 is missing (Debian: libzydis-dev): the fast engine is left out])])])
# libpfm4 is loaded only when it is needed, except by a static program, which cannot do that.
AC_CHECK_HEADER([perfmon/pfmlib.h],
  [AC_DEFINE([HAVE_LIBPFM], [1], [For the names of the CPU's own events.])],
  [AC_MSG_WARN([libpfm4 is missing (Debian: libpfm4-dev): only generic events will have names])])
AC_ARG_ENABLE([shared-ncurses],
  [AS_HELP_STRING([--enable-shared-ncurses], [do not link ncursesw statically])])
PKG_CHECK_MODULES([NCURSES], [ncursesw],
  [AC_DEFINE([HAVE_NCURSESW], [1], [For the live view.])
   # Loading it would slow the start of every run, so its archives are taken if there are any.
   other_libs=$LIBS
   LIBS="-Wl,--push-state,-Bstatic $NCURSES_LIBS -Wl,--pop-state $other_libs"
   AC_MSG_CHECKING([whether to link ncursesw statically])
   static_ncurses=no
   AS_IF([test "$enable_shared_ncurses" != yes],
     [AC_LINK_IFELSE([AC_LANG_CALL([], [newterm])], [static_ncurses=yes])])
   AC_MSG_RESULT([$static_ncurses])
   AS_IF([test "$static_ncurses" = no], [LIBS="$NCURSES_LIBS $other_libs"])],
  [AC_MSG_WARN([ncursesw is missing (Debian: libncurses-dev): --top is left out])])
AC_SUBST([LIBRARY_CFLAGS], ["$NCURSES_CFLAGS $SECCOMP_CFLAGS $ELF_CFLAGS $DW_CFLAGS $UNWIND_CFLAGS $TRACEFS_CFLAGS"])
LIBS="$SECCOMP_LIBS $ELF_LIBS $DW_LIBS $UNWIND_LIBS $TRACEFS_LIBS $LIBS"
AC_CHECK_HEADER([uthash.h], [], [AC_MSG_ERROR([uthash is required (Debian: uthash-dev)])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([timer_create], [rt])

# What the libraries need in turn, which only `make sctrace-static` has to name.
STATIC_LIBS=`$PKG_CONFIG --static --libs libdw libelf libseccomp libunwind-ptrace`
AS_IF([test "$ac_cv_header_perfmon_pfmlib_h" = yes], [STATIC_LIBS="-lpfm $STATIC_LIBS"])
AC_SUBST([STATIC_LIBS])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
  [have_cmocka=no; AC_MSG_NOTICE([cmocka is missing: make check leaves out the unit tests])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wmissing-prototypes"
TEST_WARNING_CFLAGS="-Wall -Wextra -Wshadow"
AS_IF([test "$enable_werror" = yes],
  [WARNING_CFLAGS="$WARNING_CFLAGS -Werror" TEST_WARNING_CFLAGS="$TEST_WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([TEST_WARNING_CFLAGS])

dnl Without PIE a sanitized program starts sooner, and older runtimes work with any mmap_rnd_bits.
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers],
  [build with ASan and UBSan for testing; with clang, build the fuzzers too])])
AS_IF([test "$enable_sanitizers" = yes],
  [CFLAGS="$CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"
   CFLAGS="$CFLAGS -fno-omit-frame-pointer -fno-pie" LDFLAGS="$LDFLAGS -no-pie"
   AC_CHECK_DECL([__clang__], [have_fuzzer=yes CFLAGS="$CFLAGS -fsanitize=fuzzer-no-link"])])
AM_CONDITIONAL([SANITIZED], [test "$enable_sanitizers" = yes])
AM_CONDITIONAL([HAVE_FUZZER], [test "$have_fuzzer" = yes])
AC_ARG_VAR([TRACEE_CC], [C compiler for the programs that the tests trace (default: CC)])
: "${TRACEE_CC:=$CC}"

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
