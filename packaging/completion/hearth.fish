# Completion of hearth and hearthd in fish.
function __hearth_candidates
    set -l partial (commandline --current-token --cut-at-cursor)
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l complete (status dirname)/../../hearth/complete
    set -l candidates ($complete $words "$partial")
    string join \n -- $candidates
    set -q candidates[1]
end

set -l program (string replace .fish '' (status basename))
complete --command $program --no-files --condition '__hearth_candidates > /dev/null' \
    --arguments '(__hearth_candidates)'
