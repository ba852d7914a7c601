# Prints what zsh makes of a command line when Tab is pressed: complete.zsh FOLDER LINE.
# The folder holds _gputrace.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; unsetopt auto_list"
zpty -w shell 'show() { print -r -- "<$BUFFER>" >completed; exit }; zle -N show; bindkey ^X show'
zpty -w -n shell "$2"$'\t\C-x'
while zpty -r shell line; do :; done
<completed
