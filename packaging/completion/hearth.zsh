#compdef hearth hearthd
local -a candidates
candidates=(${(f)"$(${functions_source[_hearth]:h}/../../hearth/complete "${(@Q)words[1,CURRENT]}")"})
if ((${#candidates} > 0)); then
  compadd -a candidates
else
  compset -P '--*='
  _files
fi
