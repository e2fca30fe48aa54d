# How the libraries are found; docs/install.md lists them. Nothing here is evaluated before a recipe
# needs it, since `make deps all` installs them first.

PKG_CONFIG ?= pkg-config

# $(call once,NAME,VALUE), as the definition of NAME, works its value out only the first time.
once = $(eval $(1) := $(2))$($(1))

# By pkg-config's names. libiberty and libbz2 offer none.
LINKED_LIBRARIES := libisal libzstd liblz4 liblzma jansson
LOADED_LIBRARIES := capstone libdebuginfod libdw libedit libseccomp libsystemd

# The file that linking with -lNAME would take. The second argument is pkg-config's name for it.
shared_library = $(firstword $(wildcard $(shell $(PKG_CONFIG) --variable=libdir $(2))/lib$(1).so) \
	$(shell $(CC) $(LDFLAGS) -print-file-name=lib$(1).so))
# A loaded library must be of the version whose headers were compiled with.
soname = $(shell objdump --private-headers $(call shared_library,$(1),$(2)) 2>/dev/null | \
	sed -n 's/^ *SONAME *//p')
SONAMES = $(call once,SONAMES,bz2=$(call soname,bz2,bzip2) $(foreach package,$(LOADED_LIBRARIES), \
	$(package:lib%=%)=$(call soname,$(package:lib%=%),$(package))))

LIBRARY_CPPFLAGS = $(call once,LIBRARY_CPPFLAGS, \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I libelf nettle $(LINKED_LIBRARIES) $(LOADED_LIBRARIES))) \
	$(foreach pair,$(SONAMES),-DSONAME_$(subst =,='",$(pair))"'))

# Any libpython3 serves. This one is tried first, and the Debian package recommends it.
PYTHON_SONAME = libpython$(shell $(PKG_CONFIG) --modversion python3).so.1.0
PYTHON_CPPFLAGS = $(call once,PYTHON_CPPFLAGS,$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags-only-I python3)))

# Archives are preferred, because each shared library adds a tenth of a millisecond to every start.
# But some systems ship none, and Debian 13's libelf.a lacks some of its own functions.
# $(call static_if_whole,FUNCTION,STATIC FLAGS,pkg-config's name)
static_if_whole = $(if $(shell echo 'int main(void) { return 0; }' | \
	$(CC) -x c - -o /dev/null -Wl,--undefined=$(1) $(LDFLAGS) $(2) 2>/dev/null && echo links), \
	$(2),$(shell $(PKG_CONFIG) --libs $(3)))

ZSTD_LIBS = $(call once,ZSTD_LIBS,$(call static_if_whole,ZSTD_decompressStream,-l:libzstd.a,libzstd))
PROJECT_LIBS = $(call once,PROJECT_LIBS,$(call static_if_whole,elf_begin,-l:libelf.a -lz $(ZSTD_LIBS),libelf) \
	$(call static_if_whole,nettle_sha256_init,-l:libnettle.a,nettle) -liberty \
	$(ZSTD_LIBS) $(call static_if_whole,LZ4F_decompress,-l:liblz4.a,liblz4) \
	$(call static_if_whole,lzma_stream_decoder,-l:liblzma.a,liblzma) \
	$(call static_if_whole,json_loadb,-l:libjansson.a,jansson) $(shell $(PKG_CONFIG) --libs libisal))
