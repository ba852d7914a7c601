# bash completion for gputrace. Options and rules are asked of gputrace itself.
_gputrace() {
  local word=${COMP_WORDS[COMP_CWORD]} command='' choices i
  for ((i = 1; i < COMP_CWORD; ++i)); do
    case ${COMP_WORDS[i]} in
      report | compare | clocks | explain | doctor) command=${COMP_WORDS[i]} ;;
      verify | -q | --quiet | -v | --verbose | --no-* | --every-kernel | --cold-cache | --) ;;
      -*) ((++i)) ;;
      *) [[ $command ]] || return 0 ;; # The rest is the program's own.
    esac
  done
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --fail-on) choices='error warning unchecked' ;;
    --capture-range) choices='cuda-profiler nvtx:' ;;
    explain) choices=$("$1" explain | cut -d ' ' -f 1) ;;
    *)
      if ((i > COMP_CWORD)); then
        return 0
      elif [[ $word == -* ]]; then
        choices=$("$1" --help | grep -oE -- '--[a-z][a-z-]*' | sort -u)
      elif [[ ! $command && $word != */* ]]; then
        choices="verify report compare clocks explain doctor $(compgen -c -- "$word")"
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _gputrace gputrace
