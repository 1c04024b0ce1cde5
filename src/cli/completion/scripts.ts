/** Each script asks `pi` for the candidates, so that it never goes out of date. */
export const COMPLETION_SCRIPTS = {
  bash: `_pi() {
  local line="\${COMP_LINE:0:COMP_POINT}" words word
  read -ra words <<< "$line"
  [[ $line == *" " ]] && words+=("")
  # bash breaks words at colons, so it replaces only what follows the last one.
  local current="\${words[\${#words[@]}-1]}"
  local kept="\${current%"\${current##*:}"}"
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY+=("\${word#"$kept"}")
  done < <(pi completion bash --for -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F _pi pi
`,
  zsh: `#compdef pi
_pi() {
  local -a lines
  lines=(\${(f)"$(pi completion zsh --for -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  lines=("\${(@)lines//:/\\\\:}")
  lines=("\${(@)lines/$'\\t'/:}")
  if (( $#lines )) && [[ -n $lines[1] ]]; then _describe pi lines; else _files; fi
}
if [[ $funcstack[1] == _pi ]]; then _pi "$@"; else compdef _pi pi; fi
`,
  fish: `function __pi_complete
    set -l current (commandline -ct)
    set -l found (pi completion fish --for -- (commandline -opc)[2..-1] "$current" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$current"
    end
end
complete -c pi -f -a '(__pi_complete)'
`,
};
