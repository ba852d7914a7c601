#compdef gputrace
# zsh completion for gputrace. The build fills in the lists.
local -a subcommands=(@commands@) flags=(@options@) with_values=(@options_with_values@)
local subcommand
local -i i
for ((i = 2; i < CURRENT; ++i)); do
  if ((${with_values[(Ie)$words[i]]})); then
    ((++i))
  elif [[ -z $subcommand ]] && ((${subcommands[(Ie)$words[i]]})); then
    subcommand=$words[i]
  elif [[ $words[i] != -* && ${subcommand:-verify} == verify ]]; then
    # The rest is the program's own.
    shift $((i - 1)) words
    ((CURRENT -= i - 1))
    _normal
    return
  fi
done
case $words[CURRENT-1] in
  --fail-on) compadd @levels@ ;;
  --capture-range) compadd -S '' @ranges@ ;;
  explain) compadd ${${(f)"$($words[1] explain)"}%% *} ;;
  *)
    if ((i > CURRENT)); then
      _files
    elif [[ $PREFIX == -* ]]; then
      compadd -a flags
    elif [[ ${subcommand:-verify} == verify ]]; then
      [[ -n $subcommand ]] || compadd -a subcommands
      _command_names -e
    else
      _files
    fi
    ;;
esac
