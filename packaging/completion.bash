# bash completion for gputrace. The build fills in the lists.
_gputrace() {
  local commands='@commands@'
  local options='@options@'
  local with_values='@options_with_values@'
  local word=${COMP_WORDS[COMP_CWORD]} command='' choices i
  for ((i = 1; i < COMP_CWORD; ++i)); do
    if [[ " $with_values " == *" ${COMP_WORDS[i]} "* ]]; then
      ((++i))
    elif [[ ! $command && " $commands " == *" ${COMP_WORDS[i]} "* ]]; then
      command=${COMP_WORDS[i]}
    elif [[ ${COMP_WORDS[i]} != -* && ${command:-verify} == verify ]]; then
      return 0 # The rest is the program's own.
    fi
  done
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --fail-on) choices='@levels@' ;;
    --capture-range) choices='@ranges@' ;;
    explain) choices=$("$1" explain | cut -d ' ' -f 1) ;;
    *)
      if ((i > COMP_CWORD)); then
        return 0
      elif [[ $word == -* ]]; then
        choices=$options
      elif [[ ${command:-verify} == verify && $word != */* ]]; then
        [[ $command ]] || choices=$commands
        choices+=" $(compgen -c -- "$word")"
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _gputrace gputrace
