# zsh complete.zsh FOLDER LINE: what an interactive zsh, with the completions in FOLDER, makes of
# LINE and a tab.
zmodload zsh/zpty
export COMPLETIONS=$1
zpty shell 'zsh -f -i'
zpty -w shell 'fpath=($COMPLETIONS $fpath); autoload compinit; compinit -u -D'
zpty -w shell 'fastbt() { print -r -- "GOT" "fastbt $*;" }; print REA""DY'
zpty -r shell text '*READY*'
zpty -w shell "$2"$'\t'
zpty -r shell text '*GOT fastbt *;*'
zpty -d shell
print -r -- ${${text##*GOT }%%;*}
