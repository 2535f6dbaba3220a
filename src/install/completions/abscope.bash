# shellcheck shell=bash

_abscope() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=
    local options='--source --split --token-command --header --finelog-command --timeout --pages
        --significance --absolute-strength --noise-threshold --resamples --seed --rule --ignore
        --no-default-ignores --drop-dimension --better --mem-limit --mem-threshold --work-tolerance
        --normalize --group --format --output --view --filter --sort --marker --fail-on --refresh
        --theme --ascii --mouse --config --threads --help --version'
    [[ " ${COMP_WORDS[*]} " != *' run '* ]] || options+=' --binaries-a --binaries-b --artifacts-a
        --artifacts-b --pytest-opts --command-a --command-b --runs --max-iterations --results'

    # bash splits a word at its equals sign.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    case $previous in
    --format) words='txt md csv json html snapshot' ;;
    --view) words='stages series metrics failures all' ;;
    --rule) words='auto scenario row' ;;
    --normalize) words='auto item byte none' ;;
    --group) words='pipeline name' ;;
    --fail-on) words='regression tradeoff inconclusive none' ;;
    --theme) words='colorblind dark default light monochrome' ;;
    *)
        if [[ $current == -* ]]; then
            words=$options
        elif ((COMP_CWORD == 1)); then
            words='demo report runs analyze run'
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    ((COMP_CWORD > 1)) || mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
}

complete -o default -o filenames -F _abscope abscope
