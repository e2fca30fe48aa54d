# Installing, and the Debian package; docs/install.md describes them.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
BASH_COMPLETION_DIR ?= $(PREFIX)/share/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(PREFIX)/share/zsh/site-functions
LINKDIR ?= $(PREFIX)/lib/fastbt/bin
INSTALL ?= install

INSTALLED_PROGRAM = "$(DESTDIR)$(BINDIR)/fastbt"
INSTALLED_MANUAL = "$(DESTDIR)$(MANDIR)/man1/fastbt.1"
INSTALLED_UNIT = "$(DESTDIR)$(UNITDIR)/fastbt-watch.service"
INSTALLED_BASH = "$(DESTDIR)$(BASH_COMPLETION_DIR)/fastbt"
INSTALLED_ZSH = "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_fastbt"
# The programs that fastbt stands in for. Their folder is on nobody's PATH until they put it there.
LINK_NAMES = addr2line gdb gstack llvm-symbolizer
INSTALLED_LINKS = $(foreach name,$(LINK_NAMES),"$(DESTDIR)$(LINKDIR)/$(name)")

.PHONY: install uninstall deb

install: $(BUILD)/fastbt
	$(INSTALL) -D $< $(INSTALLED_PROGRAM)
	$(INSTALL) -D -m 644 docs/fastbt.1 $(INSTALLED_MANUAL)
	$(INSTALL) -D -m 644 cmd/package/completion.bash $(INSTALLED_BASH)
	$(INSTALL) -D -m 644 cmd/package/completion.zsh $(INSTALLED_ZSH)
	$(INSTALL) -D -m 644 cmd/systemd/fastbt-watch.service $(INSTALLED_UNIT)
	sed -i 's|^ExecStart=[^ ]*|ExecStart="$(BINDIR)/fastbt"|' $(INSTALLED_UNIT)
	$(INSTALL) -d "$(DESTDIR)$(LINKDIR)"
	for link in $(INSTALLED_LINKS); do $(RM) "$$link" && ln -sr $(INSTALLED_PROGRAM) "$$link" || exit; done

uninstall:
	$(RM) $(INSTALLED_PROGRAM) $(INSTALLED_MANUAL) $(INSTALLED_UNIT) $(INSTALLED_BASH) \
		$(INSTALLED_ZSH) $(INSTALLED_LINKS)

deb: $(BUILD)/fastbt
	$(RM) -r $(BUILD)/deb
	$(MAKE) --no-print-directory install DESTDIR=$(BUILD)/deb/debian/fastbt PREFIX=/usr \
		ZSH_COMPLETION_DIR=/usr/share/zsh/vendor-completions
	cmd/package/make-deb $(VERSION) $(BUILD)/deb $(BUILD) '$(SONAMES) python=$(PYTHON_SONAME)' '$(PROJECT_LIBS)'
