# fish completion for gputrace. The build fills in the lists.
function __gputrace_choices
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l subcommand
    set -l is_value false
    for i in (seq 2 (count $words))
        if $is_value
            set is_value false
        else if contains -- $words[$i] @options_with_values@
            set is_value true
        else if test -z "$subcommand"; and contains -- $words[$i] @commands@
            set subcommand $words[$i]
        else if contains -- "$subcommand" '' verify; and not string match -q -- '-*' $words[$i]
            # The rest is the program's own.
            complete -C (string join ' ' -- (string escape -- $words[$i..]) "$word")
            return
        end
    end
    if test $words[-1] = --fail-on
        printf '%s\n' @levels@
    else if test $words[-1] = --capture-range
        printf '%s\n' @ranges@
    else if test $words[-1] = explain
        $words[1] explain | string replace -r ' +' \t
    else if $is_value
        __fish_complete_path "$word"
    else if string match -q -- '-*' "$word"
        printf '%s\n' @options@
    else if contains -- "$subcommand" '' verify
        test -n "$subcommand"; or printf '%s\n' @commands@
        __fish_complete_command
    else
        __fish_complete_path "$word"
    end
end
complete -c gputrace -f -a '(__gputrace_choices)'
